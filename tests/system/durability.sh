#!/usr/bin/env bash
# A run that is killed, stopped or out of space loses nothing, and resumes to the same results.
# KILLS=100 makes it the long version.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

RANDOM=${SEED:-7}
cases abort crash good block
sweep=(sweep -k cases/ -k queues/ "$root/scenarios" cases/{abort,crash,good}.bf)
saved() { (cd "$1" 2>/dev/null && find findings corpus -name '.*' -prune -o -type f -print 2>/dev/null | sort); }
has_no_process() { ! pgrep -f -- "$scratch/$1"; }

# killed RUN MILLISECONDS ARGUMENT...: kills badflow at a random moment, and checks what is left.
killed() {
	local run=$1 delay=$((RANDOM % $2)) process
	saved "$run" >before
	LD_PRELOAD=$saboteur "$badflow" "${@:3}" -o "$scratch/$run" >/dev/null 2>errors &
	process=$!
	sleep "$((delay / 1000)).$(printf %03d $((delay % 1000)))"
	kill -KILL $process 2>/dev/null
	wait $process 2>/dev/null
	[[ $? =~ ^(0|1|137)$ ]] || { cat errors && return 1; }
	! comm -23 before <(saved "$run") | grep . && eventually has_no_process "$run"
}

# A sweep that has come to its end is compared, and then starts over.
survives_kills() {
	local kill
	for kill in $(seq "${KILLS:-10}"); do
		killed broken "$whole_milliseconds" "${sweep[@]}" || return
		[ "$kill" = "${KILLS:-10}" ] || grep -qs '"complete"' broken/run.json || continue
		exits 1 sabotaged "${sweep[@]}" -o broken >/dev/null && cmp whole/results.jsonl broken/results.jsonl &&
			diff <(saved whole | grep -v suspects) <(saved broken | grep -v suspects) && rm -r broken || return
	done
}

began=$(date +%s%3N)
check "an unbroken sweep finds the saboteur's defects" says 1 'create_cq dies of SIGABRT' sabotaged "${sweep[@]}" -o whole
whole_milliseconds=$((($(date +%s%3N) - began) / 2))
check "after ${KILLS:-10} kills, a sweep has lost nothing and has the same results" survives_kills
check "a finished sweep is not run again" says 1 'nothing runs again' sabotaged "${sweep[@]}" -o whole
echo "settle" >>cases/good.bf
check "unless a case has changed" says 1 'whole/previous' sabotaged "${sweep[@]}" -o whole
check "and then its old results are kept" test -s whole/previous/results.jsonl
check "as a run that can be compared" exits 0 "$badflow" diff whole/previous whole
check "another sweep is refused there" says 2 'holds another run' "$badflow" sweep -o whole cases

for signal in INT TERM; do
	rm -f blocked
	# A shell's background jobs would ignore SIGINT.
	LD_PRELOAD=$saboteur env --default-signal "$badflow" sweep -d virt_efa --timeout-scale 100 \
		-o "$scratch/$signal" cases/{block,good}.bf >log 2>&1 &
	process=$!
	eventually test -e blocked
	check "a folder in use is refused" says 3 'in use' "$badflow" sweep -d virt_efa -o "$signal" cases/{block,good}.bf
	check "but can be reported on" exits 0 "$badflow" report -o live.html "$signal"
	kill "-$signal" $process
	wait $process
	check "SIG$signal stops a sweep, with exit status 3" test $? = 3
	check "and leaves no process" has_no_process "$signal"
	check "which diff does not take for a pass" says 3 'was interrupted' "$badflow" diff whole "$signal"
	check "and its cases are incomplete" results "$signal" block=incomplete good=incomplete
done

# Each size runs out at another point.
survives_full_disks() {
	local size
	mkdir disk
	for size in 8k 24k 60k 120k; do
		mount -t tmpfs -o "size=$size" tmpfs disk || return
		LD_PRELOAD=$saboteur "$badflow" "${sweep[@]}" -o disk/run >/dev/null 2>errors
		[[ $? =~ ^[13]$ ]] && grep 'No space left' errors || return
		saved disk/run >before
		mount -o remount,size=64m disk
		LD_PRELOAD=$saboteur "$badflow" "${sweep[@]}" -o disk/run >/dev/null
		cmp whole/results.jsonl disk/run/results.jsonl && ! comm -23 before <(saved disk/run) | grep . || return
		umount disk
	done
}
if unshare -rm true 2>/dev/null; then
	check "a full disk is a clear error, and the sweep resumes when there is room" unshare -rm bash -c \
		"$(declare -p badflow saboteur sweep; declare -f saved survives_full_disks); survives_full_disks"
else
	skip "a full disk" "this user cannot make a mount namespace"
fi

campaign=(fuzz -d virt_efa --baseline none --seed 1 --seeds cases/good.bf --seeds cases/crash.bf)
campaign_survives_kills() {
	for _ in $(seq "${KILLS:-5}"); do
		killed campaign 1500 "${campaign[@]}" -D 1h || return
	done
	saved campaign >before
	exits 1 sabotaged "${campaign[@]}" -D "$(jq '.seconds + 3 | floor' campaign/run.json)s" -o campaign >/dev/null &&
		! comm -23 before <(saved campaign) | grep . && grep -q '^corpus/' <(saved campaign) &&
		"$badflow" list campaign/corpus campaign >/dev/null
}
if [ -e "$BUILD/badflow-libfuzzer" ]; then
	check "after ${KILLS:-5} kills, a campaign has lost no finding or corpus entry" campaign_survives_kills
else
	skip "a campaign that is killed" "this build has no libFuzzer"
fi
