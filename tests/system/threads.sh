#!/usr/bin/env bash
# Threads: what the planner keeps out, that a schedule replays, and that the judge follows any.
. "$(dirname "$0")/../lib/check.sh"

# replay DEVICE LINE...
replay() {
	printf '%s\n' 'badflow 1' "${@:2}" >program.bf
	rm -rf run && "$badflow" replay -d "$1" -o run program.bf
}

# skips REASON SETUP FIRST SECOND: the second thread is skipped for that reason.
skips() {
	replay virt_mlx5 "${2//; /$'\n'}" parallel "${3//; /$'\n'}" "${4//; /$'\n'}" end 'expect a max_send_wr>0' |
		grep "1 skipped: line .*$1"
}

while IFS='|' read -r reason setup first second; do
	check "beside \`$first\`, \`$second\` is skipped" skips "$reason" "$setup" "$first" "$second"
done <<'END'
another thread uses the object|a, b = pair|post_recv b|destroy b
another thread uses the object|q = create_cq; a, b = pair cq=q|post_recv a|destroy q
another thread changes or destroys|a, b = pair|modify_qp b state=err|post_recv b
thread domain|t = alloc_td; p = parent_domain td=t; a, b = pair pd=p; c, d = pair pd=p|post_recv a|post_recv c
thread domain|t = alloc_td; p = parent_domain td=t; a, b = pair pd=p|post_recv a|poll a
has no lock|q = create_cq cq_flags=single_threaded; a, b = pair cq=q|poll q|post_recv a
does not run in a thread|a, b = pair|post_recv b|settle
only polls|q = create_cq via=ex; a, b = pair cq=q; post a op=write|step|thread; start_poll q; post a; end
MLX5_SINGLE_THREADED|open_device env_single_threaded=yes; a, b = pair|post_recv b|post_recv b
END

# The lie only makes the run keep its trace.
switches_of() {
	BADFLOW_TEST_LIE=drop_send_completion replay "$1" 'a, b = pair' 'repeat 6: post_recv b' \
		"parallel schedule=$2 switches=3" 'repeat 3: post a' 'repeat 3: post a' end >/dev/null
	grep -hE '^(@[0-9:]+ )?(switch|request)|switch thread' run/findings/*/trace.txt | grep -oE 'thread=[0-9]|wr_id=\w+' | xargs
}

for device in virt_mlx5 virt_efa; do
	first=$(switches_of "$device" 7)
	check "$device: threads switch" grep -qE 'thread=1 .*thread=2 .*thread=1|thread=2 .*thread=1 .*thread=2' <<<"$first"
	check "$device: the judge finds a lie among threads, and the schedule replays" test "$first" = "$(switches_of "$device" 7)"
	check "$device: another schedule differs" test "$first" != "$(switches_of "$device" 8)"
done

cc -Wall -Werror run/findings/*/repro.c -o repro -libverbs -lefa -pthread -ldl
check "the reproducer has threads" grep -q 'run_threads(.*thread1_1, thread1_2' run/findings/*/repro.c
BADFLOW_TEST_LIE=drop_send_completion check "and shows the lie" exits 1 "$badflow" exec -- ./repro
check "and passes on an honest device" exits 0 "$badflow" exec -- ./repro

cat >schedules.bf <<'END'
badflow 1
# Posts, polls, creations and destroys meet around one CQ.
vary schedule = 1..60
q = create_cq cqe=64
a, b = pair cq=q max_send_wr=2
c, d = pair cq=q
repeat 8: post_recv b
post_recv d
post c
post a
settle poll=no
parallel schedule=$schedule switches=8
  repeat 3: post a
  repeat 3: post a
  repeat 3: poll q
  destroy c
  repeat 2: create_qp cq=q
end
END
check "no schedule gives a new finding" says 0 'Nothing new' "$badflow" sweep -o schedules schedules.bf
