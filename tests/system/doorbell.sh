#!/usr/bin/env bash
# The machine code of DevX doorbells: this build's objects, and doorbell.c for x86-64 and arm64.
. "$(dirname "$0")/../lib/check.sh"

folder=harness/backend/providers/mlx5

# steps OBJECT FUNCTION: its barriers, locked instructions, and accesses to memory that is no stack.
steps() {
	llvm-objdump -d --no-show-raw-insn --no-leading-addr --disassemble-symbols="$2" "$1" | awk '
		{ sub(/[ \t]*(#|\/\/) .*/, "") }
		$1 ~ /^[lsm]fence$|^lock/ { print $1; next }
		$1 ~ /^xchg/ && /\(/ { print "xchg"; next }
		$1 ~ /^d[ms]b$/ { print $1, $2; next }
		/%rsp|%rbp|\[sp|\[x29/ { next }
		$1 ~ /^mov/ && /\)$/ { print "store" substr($1, 4); next }
		$1 ~ /^mov/ && /\),/ { print "load"; next }
		$1 == "str" { print $2 ~ /^x/ ? "storeq" : "storel"; next }
		$1 == "ldrb" { print "load"; next }
		$1 ~ /^(st|ld|swp|cas)/ { print $1 }' | paste -sd,
}

# does OBJECT FUNCTION STEPS
does() {
	diff <(echo "$3") <(steps "$1" "doorbell_$2")
}

on_x86() {
	check "$1: the register gets one plain store, between two sfences" \
		does "$2" post_sends storel,sfence,storeq,sfence
	check "$1: a receive takes only a store" does "$2" post_receives storel
	check "$1: an lfence follows the read of a CQE's owner" does "$2" read_owner load,lfence
	check "$1: and comes before CQEs go back" does "$2" return_cqes lfence,storel
}

cross_build() {
	clang --target="$1-linux-gnu" -ffreestanding -O2 -Wall -Wextra -Werror -I"$root" \
		-c "$root/$folder/doorbell.c" -o "$1.o"
}

lacks_locks() {
	llvm-objdump -d "$@" >code && grep -q '<devx_post>:' code && grep -q '<doorbell_post_sends>:' code &&
		! grep -E '\s(lock|xchg.*\(|mfence)' code
}

calls() {
	diff <(printf '%s\n' "${@:2}") <(llvm-nm -uj "$1" | grep '^doorbell_')
}

check "doorbell.c builds for x86-64" cross_build x86_64
on_x86 x86-64 x86_64.o

check "and for arm64" cross_build aarch64
check "arm64: WQEs come before the record, and the register is written between two flushes" \
	does aarch64.o post_sends "dmb oshst,storel,dsb st,storeq,dsb st"
check "arm64: receives come before their record" does aarch64.o post_receives "dmb oshst,storel"
check "arm64: a CQE is read after its owner" does aarch64.o read_owner "load,dmb oshld"
check "arm64: and before it goes back" does aarch64.o return_cqes "dmb oshld,storel"

# A build with sanitizers has a second set of objects without them.
objects=$BUILD/obj/$folder
[ ! -e "$BUILD/plain/$folder/doorbell.o" ] || objects=$BUILD/plain/$folder
check "the rings are worked through these four" calls "$objects/devx_rings.o" \
	doorbell_post_receives doorbell_post_sends doorbell_read_owner doorbell_return_cqes
if [ "$(uname -m)" = x86_64 ]; then
	check "this build's rings and doorbells have no locked instruction" \
		lacks_locks "$objects/devx_rings.o" "$objects/doorbell.o"
	on_x86 "this build" "$objects/doorbell.o"
else
	skip "this build's rings and doorbells have no locked instruction" "it is not for x86-64"
fi
