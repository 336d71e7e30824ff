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
