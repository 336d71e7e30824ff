#!/usr/bin/env bash
# Input past each stated limit is refused, in 1 GB of address space and one second of CPU time.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

# A sanitizer reserves terabytes, and is slow.
capped() {
	grep -q 'BF_SANITIZERS ""' "$BUILD/config.h" && ulimit -v 1000000 -t 1
	"$badflow" "$@"
}

bundle=$root/tests/formats/1/rxe-bundle.tar.gz
lines() { yes "$2" | head -n "$1"; }

{ echo "badflow 1" && lines 40000 "# a comment of thirty characters"; } >long.bf
truncate -s 8G huge.bf huge.json
{ echo "badflow 1" && lines 4097 step; } >statements.bf
program arguments.bf "a, b = pair" "mr = reg_mr" "post a$(lines 97 ' sge=mr:0:1' | tr -d '\n')"
program depth.bf "repeat 2" "repeat 2" "repeat 2" "repeat 2" "repeat 2" step end end end end end
program repeat.bf "repeat 2^20" "repeat 2^20" step end end
program cases.bf "vary a = 1..100" "vary b = 1..100" "vary c = 1..100" step
program range.bf "vary a = 1..1000000000000" step
{ printf 'badflow 1\nvary a = 1..5000\n' && lines 4000 step; } >text.bf
program memory.bf "repeat 100: reg_mr len=1M"
{ printf '{"format": 1, "entries": ' && lines 100000 '[' | tr -d '\n'; } >deep.json

while read -r file pattern; do
	check "$file is refused" says 2 "^badflow: $file.*$pattern" capped list "$file"
done <<'END'
long.bf longer than
huge.bf longer than
statements.bf more than 4096 statements
arguments.bf more than 96 arguments
depth.bf deep
repeat.bf statements
cases.bf cases
range.bf at most 10000
text.bf (MiB|bytes)
END
check "so is a baseline that is too long" says 2 '^badflow: huge.json' capped judge --baseline huge.json "$bundle"
check "or too deep" says 2 '^badflow: deep.json' capped judge --baseline deep.json "$bundle"
check "a program that wants too much memory stops, and says so" says 3 'skipped: .*(memory|buffers)' \
	"$badflow" sweep -d virt_efa -o run memory.bf

# churn LENGTH: two programs in one process, each of which registers and deregisters ten MRs.
churn() {
	program churn.bf "vary turn = 1, 2" "repeat 10" "mr = reg_mr len=$1" "destroy mr" end
	"$badflow" sweep -d virt_efa -j 1 --pin-budget "$2" -o "churn-$1-$2" churn.bf
}
check "a large MR's pages stay in the budget after it is deregistered" says 3 'skipped: .*budget of pinned' churn 4M 16M
check "until its program ends" says 0 ' 2 pass' churn 4M 48M
check "a small one's do not" says 0 ' 2 pass' churn 1M 4M
