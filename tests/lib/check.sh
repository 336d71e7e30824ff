# shellcheck shell=bash
# What every system test sources. A test prints one TAP line for each check, which tests/run counts.
#
#   $BUILD    the build folder (set by tests/run; "build" otherwise)
#   $badflow  the program
#   $root     the checkout
#   $scratch  an empty folder, the current one, removed at exit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(cd "${BUILD:-$root/build}" && pwd) || exit 1
# shellcheck disable=SC2034  # used by the tests
badflow=$BUILD/badflow
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1

# check DESCRIPTION COMMAND...: passes if the command does. Its output is shown only if it fails.
check() {
	local description=$1 output
	shift
	if output=$("$@" 2>&1); then
		echo "ok - $description"
	else
		echo "not ok - $description"
		tail -n 40 <<<"$output" | sed 's/^/# /'
	fi
}

# skip DESCRIPTION REASON
skip() {
	echo "ok - $1 # SKIP $2"
}

# exits STATUS COMMAND...: succeeds if the command exits with that status.
exits() {
	local wanted=$1 status=0
	shift
	"$@" || status=$?
	[ "$status" -eq "$wanted" ] || {
		echo "exit status $status, not $wanted: $*"
		return 1
	}
}

# says STATUS PATTERN COMMAND...: as exits, and the output matches the extended regular expression.
says() {
	local wanted=$1 pattern=$2 output
	shift 2
	if ! output=$(exits "$wanted" "$@" 2>&1) || ! grep -qE -- "$pattern" <<<"$output"; then
		printf '%s\nwanted exit status %s and: %s\n' "$output" "$wanted" "$pattern"
		return 1
	fi
}

# ends PID: the process is gone, or soon will be.
ends() {
	for _ in $(seq 50); do
		grep -qs '^State:.*[RSD] ' "/proc/$1/status" || return 0
		sleep 0.1
	done
	return 1
}
