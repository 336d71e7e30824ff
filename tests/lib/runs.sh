# shellcheck shell=bash disable=SC2154  # check.sh comes first
# What the tests of run folders share.

# program FILE LINE...
program() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "badflow 1" "${@:2}" >"$1"
}

# Writes cases/CASE.bf for each name: a healthy round trip, one that always skips, or a defect of
# the saboteur's.
cases() {
	local name
	local -A sizes=([crash]=101 [spin]=102 [abort]=103 [crash_once]=104 [block]=105 [warn]=106
		[panic]=107 [unplug]=108 [killed]=1112)
	for name; do
		case $name in
		good*) program "cases/$name.bf" "a, b = pair" "post_recv b" "w = post a" settle "expect w status=success" ;;
		skip*) program "cases/$name.bf" "needs iwarp" "a, b = pair" ;;
		*) program "cases/$name.bf" "pd = alloc_pd" "cq = create_cq cqe=${sizes[$name]}" ;;
		esac
	done
}

# preloadable NAME: builds tests/lib/NAME.c, and prints the library's path.
preloadable() {
	cc -D_GNU_SOURCE -g -shared -fPIC -o "$scratch/$1.so" "$root/tests/lib/$1.c" -ldl && echo "$scratch/$1.so"
}

saboteur=$(preloadable saboteur) || exit 1

sabotaged() {
	LD_PRELOAD=$saboteur "$badflow" "$@"
}

# build FILE: makes ./repro of an exported C file, with the libraries that its first comment names.
build() {
	local libraries
	read -ra libraries < <(sed -n 's/^ \*   cc repro.c -o repro //p' "$1")
	cc -Wall -Werror "$1" -o repro "${libraries[@]}"
}

# holds FILTER FILE...: the jq filter is true of the list of all the values in the files.
holds() {
	jq -se "$@" >/dev/null || {
		echo "false: $1"
		head -c 2000 "${@:2}"
		return 1
	}
}

# results RUN WANTED...: the run's results are these, in order, each as NAME=RESULT.
results() {
	diff <(printf '%s\n' "${@:2}") <(jq -r '"\(.name | ltrimstr("cases/"))=\(.result)"' "$1/results.jsonl")
}

# eventually COMMAND...: waits until the command succeeds, for up to a minute.
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@" >/dev/null 2>&1; do
		[ $SECONDS -lt $deadline ] || { "$@"; return; }
		sleep 0.05
	done
}
