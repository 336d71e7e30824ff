#!/usr/bin/env bash
# Programs at the line between known and new, and between a pass and a skip.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

# replay STATUS PATTERN DEVICE ARGUMENT...
replay() { says "$1" "$2" "$badflow" replay -d "virt_$3" -o "$(mktemp -u run-XXXXXX)" "${@:4}"; }
lied() { BADFLOW_TEST_LIE=$1 "${@:2}"; }
message=("a, b = pair" "post_recv b len=300" "post a len=300" settle)

program wrong_bytes.bf "unused = create_srq" "post_recv unused len=0" "${message[@]}"
check "a trigger on other objects hides no wrong bytes" lied flipped_byte replay 1 '^new .*wrong bytes' mlx5 wrong_bytes.bf
program own_bytes.bf "shared = create_srq" "a, b = pair srq=shared" "post_recv shared len=300" "post a len=300" settle \
	"post_recv shared len=0"
check "nor one on its own, if they stay when it is repaired" lied flipped_byte replay 1 '^new .*wrong bytes' mlx5 own_bytes.bf

for type in rc uc ud xrc dc devx; do
	program "plain/$type.bf" "a, b = pair type=$type" "post_recv b" "post a" settle
done
check "no shipped trigger is met by plain traffic of any transport" lied flipped_byte replay 1 'virt_mlx5 +6 fail' mlx5 plain
program reconnect.bf "queue = create_cq cqe=202" "a, b = pair cq=queue" "post_recv b" "connect a b" "post_recv b" "post a" settle
LD_PRELOAD=$(preloadable liar) check "the repair of a RESET keeps the traffic after it" replay 1 '^new .*bad_resp_err' efa reconnect.bf
jq '.entries |= map(select(.name == "efa_no_recv_sge") | del(.repair, .check, .operation, .reproducer) | .trigger = "create_qp")' \
	"$root/corpus/baseline.json" >sweeping.json
check "a repair that takes all the traffic along proves nothing" lied flipped_byte replay 1 '^new .*wrong bytes' efa \
	--baseline sweeping.json plain/ud.bf
program bytes.bf "a, b = pair max_recv_wr=0" "destroy a" "c, d = pair" "mr = reg_mr pd=d" "post_recv d sge=mr:0:64" "post c" settle \
	"expect_bytes mr:0:64 byte=0"
check "a line about other bytes is no known defect's" replay 1 '^new .*bytes of reg_mr' efa bytes.bf

wrong_line=("c, d = pair" "post_recv d" "w = post c len=10" settle "expect w status=rem_access_err")
program line.bf "a, b = pair" "post a op=read" settle "${wrong_line[@]}"
check "a line that fails after a known defect is new" replay 1 '^new .*not rem_access_err' efa line.bf
program line_after_crash.bf "create_qp max_recv_sge=0" "${wrong_line[@]}"
check "and after a known crash" replay 1 '^new .*not rem_access_err' efa line_after_crash.bf

echo '{"format": 1, "entries": [{"reason": "test", "kind": "defect", "provider": "efa", "operation": "create_qp",
	"check": ["crash", "sanitizer"], "fault": "max_recv_sge=0", "expected": "return", "observed": ["SIGFPE", "FPE"]}]}' >crash.json
program before_crash.bf "a, b = pair" "post a op=read" settle "create_qp max_recv_sge=0"
check "a known crash hides no violation before it" replay 1 '^new .*opcode send' efa --baseline crash.json before_crash.bf
program after_crash.bf "create_qp max_recv_sge=0" "a, b = pair" "post a op=read"
check "or after it" replay 1 '^new .*opcode send' efa --baseline crash.json after_crash.bf

program extended.bf "queue = create_cq via=ex" "a, b = pair cq=queue" "post a op=read"
check "a read on an extended CQ is known" replay 0 '1 known' efa extended.bf
PLANTED=mended_read LD_PRELOAD=$(preloadable planted) \
	check "and new once the plain CQ's half of the defect is mended" replay 1 '^new .*opcode send' efa extended.bf

program no_room.bf "vary type = rc, ud" "a, b = pair type=\$type max_send_sge=0 max_inline=0" "post_recv b len=4096" \
	"post a len=2000 flags=signaled|inline"
check "a negative inline size is a defect of its own" replay 0 'entry +mlx5_negative_inline' mlx5 no_room.bf
jq --arg corpus "$root/corpus/" '.entries |= map(select(.name == "mlx5_huge_inline") | .reproducer |= $corpus + .)' \
	"$root/corpus/baseline.json" >overflow.json
check "which the entry for the overflow does not know" replay 1 '^new .*max_inline negative' mlx5 --baseline overflow.json no_room.bf

program huge.bf "a, b = pair" "big = reg_mr pd=a len=2^32+4096" "post a api=post_send sge=big:0:2^31 flags=signaled|inline"
check "no card's budget keeps a virtual NIC from a crash" replay 1 '^new .*batch (dies|trips)' mlx5 --baseline none huge.bf

program cases/idle.bf "shared = create_srq" "post_recv shared"
check "a case whose operations were all skipped is a skip" replay 3 '1 skip' efa cases/idle.bf
echo cases/idle >required
check "and does not satisfy --require" says 1 'it is required' "$badflow" sweep -d virt_efa --require required -o idle cases

program orphan.bf "parent = parent_domain" "queue = create_cq pd=parent" "c, d = pair pd=parent type=dc" "destroy d" \
	"destroy c" "destroy parent" settle "${message[@]}"
check "a domain that goes under its users leaves other QPs judged" lied stray_byte_after replay 1 '^new .*bytes changed' mlx5 orphan.bf
program mutated.bf "a, b = pair" "post a api=raw wqe_field=ds wqe_value=1"
check "a judge that gives up is counted" replay 0 'gave up part of the way through 1 ' mlx5 mutated.bf

program two.bf "events = create_channel" "queue = create_cq channel=events via=dv" "a, b = pair cq=queue" \
	"destroy events" "post_recv b" "post a" step "modify_qp a state=reset" "poll queue" "connect a b" "post_recv b" "post a"
check "four known defects in one program are four known findings" exits 0 "$badflow" replay -d virt_efa -o two two.bf
check "each under its own name" holds 'map(.defect) | sort == ["efa_busy_channel", "efa_completion_after_reset", "efa_cq_without_channel", "efa_cq_without_context"]' two/findings/*/finding.json

# libmlx5 destroys a page of the context here, which every later program of the process then misses.
program lasting.bf "a, b = pair" "repeat 20" "choose fail_mmap=1" "c, d = pair" "alloc_td" "post a" end
check "a defect that outlasts its program is minimised" exits 0 "$badflow" minimize -d virt_mlx5 --baseline none -o small.bf lasting.bf
check "to one that shows it in a fresh process" replay 1 '^new .*create_cq' mlx5 --baseline none small.bf
check "and is libmlx5's" replay 0 'entry +mlx5_failed_uar_mapping' mlx5 small.bf

program starved.bf "a, b = pair" "choose fail_command=1" "post_recv a len=8192 sges=0" "choose fail_command=0"
check "a repair that cannot be carried out still leaves its own call out" replay 0 'entry +efa_recv_without_sge' efa starved.bf
program half_modified.bf "a, b = pair" "post_memcpy b" "choose fail_command=7" settle "connect a b" "modify_qp b state=err" "post_recv b"
check "a later symptom of a known defect is that defect" replay 0 'entry +mlx5_half_modified' mlx5 half_modified.bf

# `via=ex` cannot have EFA's reader, so this repair ends in leaving the CQ out.
lost_cq=("events = create_channel" "other = create_cq" "queue = create_cq channel=events readers=byte_len|qp_num|sgid"
	"a, b = pair cq=queue peer_cq=other" "arm_cq queue" "post_recv b" "post a" "event = get_cq_event events"
	"expect event result=ok" "polled = poll other" "expect polled count=1")
program lost_cq.bf "${lost_cq[@]}"
check "no line fails for what a repair has left out" replay 0 'entry +efa_lost_cq_context' efa lost_cq.bf
program lost_cq_after_crash.bf "create_qp max_recv_sge=0" "${lost_cq[@]}"
check "also where the first run never got there" replay 0 'entry +efa_lost_cq_context' efa lost_cq_after_crash.bf
program beside_lost_cq.bf "create_qp max_recv_sge=0" "${lost_cq[@]}" "${wrong_line[@]}"
check "and lines about other objects still count" replay 1 '^new .*not rem_access_err' efa beside_lost_cq.bf

sed 's/^a, b = pair$/queue = create_cq via=ex\na, b = pair cq=queue/' "$root/corpus/regressions/mlx5_poll_after_mkey_destroy.bf" >stepwise.bf
check "ibv_start_poll's -2 is an error, and no empty CQ" says 1 'returned -2' \
	"$badflow" replay -d virt_mlx5 --baseline none -o stepwise stepwise.bf
check "its C file builds" build stepwise/findings/*/repro.c
check "and shows it" exits 1 "$badflow" exec -- ./repro
