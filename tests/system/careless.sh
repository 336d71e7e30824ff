#!/usr/bin/env bash
# A library that unmaps the program's memory, or destroys a lock that it holds, is found.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

library=$scratch/libcareless-rdmav.so
cp "$(preloadable careless)" "$library" || exit 1

# replay HARM PROGRAM
replay() {
	rm -rf run
	CARELESS=$1 LD_PRELOAD=$library "$badflow" replay -d virt_mlx5 -o run "$2"
}

# shows HARM PROGRAM KEY: that is the only finding.
shows() {
	exits 1 replay "$1" "$2" &&
		diff <(echo "$3") <(jq -r '.key | "\(.operation) \(.check) \(.observed)"' run/findings/*/finding.json)
}

program small.bf "mr = reg_mr len=1000" "destroy mr"
program large.bf "mr = reg_mr len=8000000" "destroy mr"
program ring.bf "parent = parent_domain allocator=own" "create_cq pd=parent cqe=1023"
for file in small large ring; do
	check "$file: the library may unmap its own pages, and destroy a free lock" says 0 '^Nothing new' replay none "$file.bf"
done
check "unmapping an MR's buffer is found" shows buffer small.bf "dereg_mr memory.unmapped unmapped"
check "and one with pages of its own" shows buffer large.bf "dereg_mr memory.unmapped unmapped"
check "and an allocator's" shows ring ring.bf "destroy_cq memory.unmapped unmapped"
check "destroying a held mutex is found" shows mutex small.bf "dereg_mr call.lock destroyed"
check "and a held spinlock" shows spinlock small.bf "dereg_mr call.lock destroyed"
