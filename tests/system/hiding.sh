#!/usr/bin/env bash
# No known defect hides a new one: not before it, not after it, and not when it ends its process.
# time limit: 600
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"
. "$root/tests/lib/witness.sh"

for provider in mlx5 efa mlx5_roce; do
	witnessed "honest-$provider" 200 "$provider"
	check "$provider: with honest traffic beside them, the regressions show nothing new" says 0 '^Nothing new' \
		env "LD_PRELOAD=$liar" "$badflow" sweep -d "virt_$provider" -o "run-$provider" "honest-$provider"
	BADFLOW_TEST_LIE=stray_byte_after "$badflow" sweep -d "virt_$provider" -o "stray-$provider" "honest-$provider" >/dev/null 2>&1
	check "$provider: a stray byte of the NIC's is new beside each" all_show "stray-$provider" memory
	for law in "${!laws[@]}"; do
		name=$provider-${laws[law]}
		witnessed "$name" $((201 + law)) "$provider"
		LD_PRELOAD=$liar "$badflow" sweep -d "virt_$provider" -o "run-$name" "$name" >/dev/null 2>&1
		check "$provider: a lie about ${laws[law]} is new beside each" all_show "run-$name" "${laws[law]}"
	done
done
check "some of them end their process" holds 'any(.known and (.kind == "crash" or .kind == "sanitizer"))' run-*/findings/*/finding.json

# siw's one regression needs a kernel that Debian does not ship.
for law in "${!laws[@]}"; do
	witnessed "rxe-${laws[law]}" $((201 + law)) rxe
done
# shellcheck disable=SC2016  # the guest's shell expands them
"$badflow" guest -- sh -c 'for law; do LD_PRELOAD=$0 badflow sweep -d rxe0 -o "run-rxe-$law" "rxe-$law"; done' \
	"$liar" "${laws[@]}" >guest.log 2>&1
for law in "${laws[@]}"; do
	check "rxe: a lie about $law is new beside each" all_show "run-rxe-$law" "$law"
done
