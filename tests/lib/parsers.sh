# shellcheck shell=bash disable=SC2154  # check.sh comes first
# Fuzzes badflow's own parsers, starting from the files that it ships.

# fuzz_parser NAME LIBFUZZER-OPTION...
fuzz_parser() {
	local formats=$root/tests/formats/1
	mkdir "$1"
	case $1 in
	program) cp --backup=numbered "$root"/scenarios/*/*.bf "$1" ;;
	baseline) cp --backup=numbered "$root"/tests/formats/*/baseline.json "$1" ;;
	trace) tar -xzf "$formats/rxe-bundle.tar.gz" -C "$1" --wildcards '*/traces/*' &&
		cp --backup=numbered "$formats"/*/findings/*/trace.txt "$1" ;;
	kernel_log) sed -n 's/^\s*{\? *"\(.*\)\\n",\?$/\1/p' "$root/tests/unit/host/kernel_log_test.c" >"$1/log" ;;
	settings) cp "$root"/harness/profiles/*.json "$formats"/{profile.json,required.txt,choices.txt} "$1" ;;
	pasted) split -l 2 "$root/tests/system/explain.sh" "$1/" ;;
	protocol) "$badflow" devices -d virt_mlx5 --like-hardware 1 --peer-host there \
		--peer-command "tee '$PWD/$1/asked' | '$badflow' peer | tee '$PWD/$1/answered'" >/dev/null &&
		sed -i 1d "$1/answered" ;;
	esac
	PARSER=$1 UBSAN_OPTIONS=halt_on_error=1 "$BUILD/tests/fuzz/parsers" -seed=1 -max_len=16384 -timeout=25 -close_fd_mask=1 \
		-artifact_prefix="${ARTIFACTS:-$scratch}/$1-" "${@:2}" "$1"
}

# shellcheck disable=SC2034  # used by the callers
parsers=(program baseline trace kernel_log settings pasted protocol)
