#!/usr/bin/env bash
# The judge alone, with no `expect` line, catches each way in which the virtual NIC can lie: when
# it is stepped, and when it is like hardware.
# shellcheck disable=SC2317  # the functions are called through `check`
# shellcheck source=tests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

list=$root/tests/system/lies.list

# findings RUN PROGRAM OPTION...: prints the ids of a sweep's findings.
findings() {
	"$badflow" sweep --no-expect --baseline none -d virt_mlx5 -o "$1" "${@:2}" >"$1.log" 2>&1
	[ $? -le 1 ] || cat "$1.log" >&2
	find "$1/findings" -mindepth 1 -maxdepth 1 -printf '%f\n' 2>/dev/null | sort
}

# is_caught LIE SCENARIO: the library's own defects do not count.
is_caught() {
	local honest=honest-${2//\//-}
	[ -e "$honest.ids" ] || findings "$honest" "$root/scenarios/$2.bf" >"$honest.ids"
	grep -q '"pass"' "$honest/results.jsonl" &&
		BADFLOW_TEST_LIE=$1 findings "$1" "$root/scenarios/$2.bf" | comm -23 - "$honest.ids" >"$1.ids" &&
		[ -s "$1.ids" ]
}

# is_caught_like_hardware LIE SEED: by one of the programs that have caught it. Each case of a whole
# scenario would wait out its deadlines.
is_caught_like_hardware() {
	local id program
	while read -r id; do
		program=$1/findings/$id/program.bf
		findings "$1-$id-honest" "$program" --like-hardware "$2" >"$1-$id.ids"
		BADFLOW_TEST_LIE=$1 findings "$1-$id" "$program" --like-hardware "$2" |
			comm -23 - "$1-$id.ids" | grep -q . && return
	done <"$1.ids"
	return 1
}

all_are_listed() {
	diff <(sed -nE 's/^LIE\((.*)\)/\1/p' "$root/src/vnic/device/lies.def") \
		<(awk '!/^#/ { print $1 }' "$list")
}

check "every lie is listed" all_are_listed
check "a lie that does not exist is refused" says 2 'no lie named fib' \
	env BADFLOW_TEST_LIE=fib "$badflow" exec -- true
while read -r lie scenario _; do
	check "$lie is caught" is_caught "$lie" "$scenario"
done < <(grep -v '^#' "$list")

# These mostly sleep, so they run side by side.
seed=0
while read -r lie _ remark; do
	seed=$((seed % 10 + 1))
	[ "$(jobs -rp | wc -l)" -lt 12 ] || wait -n
	if [ "$remark" = preflight ]; then
		BADFLOW_TEST_LIE=$lie check "$lie is caught like hardware" says 3 'a healthy round trip fails' \
			"$badflow" devices -d virt_mlx5 --like-hardware $seed &
	elif [ -n "$remark" ]; then
		skip "$lie is caught like hardware" "$remark"
	else
		check "$lie is caught like hardware" is_caught_like_hardware "$lie" $seed &
	fi >"$lie.tap"
done < <(grep -v '^#' "$list")
wait
cat ./*.tap
