#!/usr/bin/env bash
# Threads: what the planner keeps out, that a schedule replays, and that the judge follows any.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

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
another thread uses the object|e = create_channel; q = create_cq channel=e; a, b = pair cq=q|get_cq_event e|arm_cq q
another thread changes or destroys|e = create_channel; q = create_cq channel=e; a, b = pair|arm_cq q|ack_cq_events q
thread domain|t = alloc_td; p = parent_domain td=t; a, b = pair pd=p; c, d = pair pd=p|post_recv a|post_recv c
thread domain|t = alloc_td; p = parent_domain td=t; a, b = pair pd=p|post_recv a|poll a
has no lock|q = create_cq cq_flags=single_threaded; a, b = pair cq=q|poll q|post_recv a
does not run in a thread|a, b = pair|post_recv b|settle
only polls|q = create_cq via=ex; a, b = pair cq=q; post a op=write|step|thread; start_poll q; post a; end
MLX5_SINGLE_THREADED|open_device env_single_threaded=yes; a, b = pair|post_recv b|post_recv b
MLX5_SINGLE_THREADED|open_device env_single_threaded=yes env_fast_uuars=128; a, b = pair|post_recv b|post_recv b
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
export RUNS=4
BADFLOW_TEST_LIE=drop_send_completion check "and says how often it shows the lie" says 1 'in 4 of 4 runs in turns' \
	"$badflow" exec -- ./repro
check "and passes on an honest device" says 0 'in 0 of 4 runs' "$badflow" exec -- ./repro

program cycle.bf 'q = create_cq readers=tm_info' 's = create_srq max_tags=8 max_ops=1 cq=q' 'repeat 9: sync_tags s'
check "one thread shows a cycle of locks" says 1 both_orders "$badflow" replay -d virt_mlx5 --baseline none -o cycle cycle.bf
build cycle/findings/*/repro.c
check "and so does its reproducer" exits 1 "$badflow" exec -- ./repro
program session.bf 'q = create_cq via=ex' 'a, b = pair cq=q max_send_wr=4' 'post a op=write' 'start_poll q' 'w = post a op=write' 'end_poll q' \
	'repeat a.max_send_wr+1: post a op=write api=post_send' 'expect w result=ok'
check "a post inside a poll session makes none" exits 0 "$badflow" replay -d virt_mlx5 --baseline none -o session session.bf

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

card=(-d virt_mlx5 --like-hardware 3)
library=$(preloadable unsafe) || exit 1
export DEFECT=overlap
program overlap.bf 'one = create_cq' 'two = create_cq' parallel 'resize_cq one cqe=77' 'resize_cq two cqe=77' end
sed 's/^parallel/& free_runs=0/' overlap.bf >in_turns.bf
LD_PRELOAD=$library check "on a card, calls that take turns do not meet" exits 0 "$badflow" replay "${card[@]}" -o in_turns in_turns.bf
LD_PRELOAD=$library check "but free threads do" says 1 SIGABRT "$badflow" replay "${card[@]}" -o overlap overlap.bf
check "the trace is of that run alone" test "$(grep -oE '^badflow-trace|free_run=[0-9]+' overlap/findings/*/trace.txt | uniq | wc -l)" -eq 2
cc -Wall -Werror overlap/findings/*/repro.c -o repro -libverbs -pthread -ldl
LD_PRELOAD=$library check "the reproducer shows it with free threads only" says 1 'in 0 of 2 runs in turns, and in [12] of 2 with free' \
	"$badflow" exec -- ./repro
sed -i 's/1\.\.60/1..3/' schedules.bf
check "the judge accepts what free threads do" says 0 'Nothing new' "$badflow" sweep "${card[@]}" --exclusive -o free schedules.bf

for known in mlx5_unlocked_tail:mlx5_wq_overflow efa_result_after_unlock:efa_send_wr_complete; do
	title="a race is named by its function in lib${known%%_*}"
	if ldd "$badflow" | grep -o '/.*libibverbs[^ ]*' | xargs grep -q __asan_init; then
		"$badflow" replay -d "virt_${known%%_*}" --baseline none -o "${known%:*}" "$root/corpus/regressions/${known%:*}.bf" >race.log 2>&1
		check "$title" holds "any(.key.expected | startswith(\"ordered:${known#*:},\"))" "${known%:*}"/findings/*/finding.json
	else
		skip "$title" "it needs a build with --rdma-core-src"
	fi
done
