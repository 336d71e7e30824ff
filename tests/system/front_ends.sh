#!/usr/bin/env bash
# The virtual NICs under libhns and libbnxt_re.
# shellcheck disable=SC2317  # the functions are called through `check`
# time limit: 240
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

export BADFLOW_FABRIC=front-ends-$$
cases good

check "--all-virtual names one device of each kind" exits 0 "$badflow" sweep --all-virtual -o all cases
check "and each runs" holds 'map(select(.result == "pass").device) | sort ==
	["virt_bnxt_re", "virt_efa", "virt_hns", "virt_mlx5"]' all/results.jsonl
check "it does not go with -d" says 2 'takes the place of -d' "$badflow" sweep --all-virtual -d virt_hns

for device in virt_hns virt_hns_08 virt_bnxt_re; do
	check "$device: a sweep finds nothing new" says 0 '^Nothing new' "$badflow" sweep -d $device -o $device
	check "$device: and passes at least 1,200 cases" holds 'map(select(.result == "pass")) | length >= 1200' $device/results.jsonl
	check "$device: no entry has lost its reproducer" holds '[.[0].entries[][]] | all(. != "fixed")' $device/run.json
	BADFLOW_TEST_LIE=flipped_byte check "$device: a wrong byte is found" exits 1 "$badflow" replay -d $device -o lie-$device cases/good.bf
done

program refused.bf "a, b = pair" "theirs = reg_mr pd=b access=local_write" "post a op=write remote=theirs:0"
BADFLOW_TEST_LIE=remote_error_as_local check "a finding of a status says that no source gives it" \
	says 1 'no source gives for this chip' "$badflow" replay -d virt_hns -o status refused.bf

# The rules that only these providers meet.
program plain_pd.bf "domain = alloc_pd" "create_cq pd=domain"
program no_atomics.bf "choose lacks=atomic" open_device "a, b = pair" "post a op=fetch_add"
program stale_state.bf "a, b = pair retry=0" "destroy b" "post a" settle "moved = modify_qp a state=rts" "expect moved result=refused"
program datagram.bf "needs ud" "a, b = pair type=ud" "path = create_ah pd=a traffic_class=255" "post_recv b" \
	"post a ah=path flags=signaled|fence"
program flushes.bf "queue = create_cq cqe=1" "a, b = pair cq=queue" "repeat 16: post_recv a" "modify_qp a state=err" "settle poll=no"
check "hns passes its own" says 0 'virt_hns +[34] pass' \
	"$badflow" sweep -d virt_hns -o hns-rules plain_pd.bf no_atomics.bf stale_state.bf datagram.bf
check "and so does bnxt_re" says 0 'virt_bnxt_re +3 pass$' \
	"$badflow" sweep -d virt_bnxt_re -o bnxt-rules stale_state.bf datagram.bf flushes.bf

program reset.bf "a, b = pair" "post_recv b" "post a" settle "modify_qp b state=reset" "modify_qp b state=init" \
	"modify_qp b state=err" settle
"$badflow" replay -d virt_hns --baseline none -o stale reset.bf >/dev/null 2>&1
reproducer=$(echo stale/findings/*/repro.c | cut -d ' ' -f 1)
check "a reproducer names the device that it needs" grep 'badflow exec -d virt_hns -- ./repro' "$reproducer"
check "and builds" build "$reproducer"
check "and shows its defect" exits 1 "$badflow" exec -d virt_hns -- ./repro

# between NEAR FAR SWEEP-OPTION...
between() {
	"$badflow" sweep -d "$1" --like-hardware 2 --exclusive --peer-host there --peer-dev "$2" \
		--peer-command "BADFLOW_TEST_LIE=$FAR_LIE '$badflow' peer" "${@:3}"
}
traffic=(-k 'traffic/send/type=reliable*' -k 'traffic/rdma/type=reliable*' -k 'protection/bad_rkey/*')
FAR_LIE='' check "two providers reach each other" says 0 '^Nothing new' between virt_mlx5_roce virt_hns -o mixed "${traffic[@]}"
check "with traffic" holds 'map(select(.result == "pass")) | length >= 20' mixed/results.jsonl
FAR_LIE=long_receive_length check "and a lie of the second is blamed on it" says 1 'second host is to blame' \
	between virt_mlx5_roce virt_hns -o blamed cases
FAR_LIE='' check "EFA reaches no other" says 2 'no transport in common' between virt_efa virt_hns -o apart cases
