#!/usr/bin/env bash
# rxe between two guests, with another kernel at each end, and how such a run ends when a guest is killed.
# time limit: 300
# shellcheck source=tests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

cases="-k 'traffic/*/type=reliable,api=wr,*,len=1000' -k 'traffic/send/type=ud,api=wr,op=send,len=1'"
cases+=" -k 'protection/bad_rkey/api=wr,op=write,key=index,*' -k 'transport/peer_goes/how=destroyed,type=reliable,op=send'"
"$badflow" guest --hosts 2 --peer-kernel 6.1 -- sh -c "
	badflow sweep -d rxe0 --peer-host peer -o run $cases
	echo \$? >partial
	on-peer rdma resource show qp >qps
	on-peer cat /sys/class/net/wire0/statistics/rx_bytes >received
	mv partial status
	sleep 60" >output 2>&1 &
guest=$!
while [ ! -e status ] && kill -0 $guest; do
	sleep 0.2
done
sed 's/^/# /' output

check "the sweep finds nothing new" grep -qx 0 status
check "all nine cases ran" test "$(grep -vc '"result":"skip"' run/results.jsonl)" = 9
check "the run folder names both kernels" jq -e '.peer.kernel | startswith("6.1.")' run/run.json
check "the messages crossed the link" test "$(cat received)" -gt 4000
check "the peer has freed its QPs" test "$(grep -vc GSI qps)" = 0

near=$(pgrep -P $guest qemu)
kill -KILL "$(pgrep -P "$(pgrep -P $guest badflow)" qemu)"
wait $guest
check "a guest that is killed from outside is the environment's fault" test $? = 3
check "and ends the other" ends "${near:?}"
