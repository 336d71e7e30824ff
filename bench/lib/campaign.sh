# shellcheck shell=bash disable=SC2154  # $badflow is the caller's
# What the benchmarks of campaigns share. Sourcing it enters a scratch folder, which $KEEP can name.

if [ -n "${KEEP:-}" ]; then
	mkdir -p "$KEEP" && cd "$KEEP" || exit 3
else
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	cd "$scratch" || exit 3
fi

# run_until TEST RUN DEVICE COMMAND OPTION...: a campaign or a sweep that is stopped once `TEST RUN DEVICE` succeeds.
# It fails if that could not run, since what it misses says nothing.
run_until() {
	local campaign status=0
	"$badflow" "${@:4}" -o "$2" -d "$3" >"$2.log" 2>&1 &
	campaign=$!
	while kill -0 "$campaign" 2>/dev/null; do
		sleep 2
		! "$1" "$2" "$3" || kill "$campaign" 2>/dev/null || true
	done
	wait "$campaign" || status=$?
	[ "$status" -le 1 ] || "$1" "$2" "$3" || {
		tail -n 3 "$2.log" >&2
		return 3
	}
}

# new_findings RUN: their folders, the earliest first.
new_findings() {
	local findings=("$1"/findings/*/finding.json)
	[ ! -e "${findings[0]}" ] ||
		jq -r 'select(.known | not) | "\(.time) \(input_filename)"' "${findings[@]}" | sort -n | cut -d' ' -f2- | xargs -r dirname
}

has_new() {
	[ -n "$(new_findings "$1")" ]
}

# first_finding NAME: of the runs in that folder, the first new finding that the caller's `replay` does not show, or nothing.
first_finding() {
	local run finding
	for run in "$1"/{sweep,fuzz}-*; do
		for finding in $(new_findings "$run"); do
			! replay "$finding" || { echo "$finding" && return; }
		done
	done
}
