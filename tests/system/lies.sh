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
	find "$1/findings" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' 2>/dev/null | sort
}

# is_caught LIE SCENARIO: the library's own defects do not count.
is_caught() {
	local honest=honest-${2//\//-}
	[ -e "$honest.ids" ] || findings "$honest" "$root/scenarios/$2.bf" >"$honest.ids"
	grep -q '"pass"' "$honest/results.jsonl" &&
		BADFLOW_TEST_LIE=$1 findings "$1" "$root/scenarios/$2.bf" | comm -23 - "$honest.ids" >"$1.ids" &&
		[ -s "$1.ids" ]
}

# is_caught_like_hardware LIE SCENARIO SEED: first tries the programs that have caught it, since each
# case of a scenario may wait out its deadlines.
is_caught_like_hardware() {
	local program run=$1 options=(--like-hardware "$3" --timeout-scale 0.25)
	for program in $(sed "s|.*|$1/findings/&/program.bf|" "$1.ids") "$root/scenarios/$2.bf"; do
		run+=+
		findings "$run-honest" "$program" "${options[@]}" >"$run.ids"
		BADFLOW_TEST_LIE=$1 findings "$run" "$program" "${options[@]}" | comm -23 - "$run.ids" | grep -q . && return
	done
	return 1
}

all_are_listed() {
	diff <(sed -nE 's/^LIE\((.*)\)/\1/p' "$root/src/vnic/device/lies.def") \
		<(awk '!/^#/ { print $1 }' "$list")
}

check "every lie is listed" all_are_listed
check "a lie that does not exist is refused" says 2 'no lie named fib' \
	env BADFLOW_TEST_LIE=fib "$badflow" exec -- true
seed=0
while read -r lie scenario remark; do
	check "$lie is caught" is_caught "$lie" "$scenario"
	seed=$((seed % 10 + 1))
	# These mostly sleep, so the next lies need not wait for them.
	case $remark in
	'') check "$lie is caught like hardware" is_caught_like_hardware "$lie" "$scenario" $seed ;;
	preflight) check "$lie is caught like hardware" says 3 'a healthy round trip fails' \
		env BADFLOW_TEST_LIE="$lie" "$badflow" devices -d virt_mlx5 --like-hardware $seed ;;
	*) skip "$lie is caught like hardware" "$remark" ;;
	esac >"$lie.tap" &
done < <(grep -v '^#' "$list")
wait
cat ./*.tap
