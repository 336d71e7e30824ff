#!/usr/bin/env bash
# Each virtual NIC as a PCI device, under the kernel's own driver. bench/shim-against-driver runs the
# whole catalogue there.
# time limit: 400
# shellcheck disable=SC2016  # the guest's shell expands them
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

check "an unknown card is refused" says 2 "efa or mlx5" "$badflow" guest --nic rxe -- true

cat >wrong.bf <<'END'
badflow 1
needs model
queue = create_cq
choose fail_command=1
refused = create_cq
expect refused result=ok
END
cat >fault.bf <<'END'
badflow 1
fault kind=fail_command
refused = create_cq
expect refused result=ok
END
cat >script <<'END'
badflow devices >$1.devices
badflow sweep -d $1_0 -k 'traffic/rdma/*' -k 'events/channel/*' -k 'protection/wrong_pd/*' \
	-k 'lifetimes/failed_creation/*nth=1' -k faults/failed_command/nth=6 -k faults/waiting_unbind -k 'faults/*unbind,objects=plain' \
	-k 'faults/port/type=rc,sent=meanwhile' -o $1 >$1.log 2>&1
badflow replay -d $1_0 --baseline none wrong.bf -o /dev/shm/wrong >$1.wrong 2>&1
[ $1 != efa ] || badflow export -d efa_0 fault.bf -o fault.c
touch $1.done
sleep 1000
END

for nic in efa mlx5; do
	"$badflow" guest --nic $nic -- sh script $nic >$nic.guest 2>&1 &
	guest=$!
	until [ -e $nic.done ] || ! kill -0 $guest 2>/dev/null; do
		sleep 0.2
	done
	check "$nic: the guest boots" sh -c "cat $nic.guest && test -e $nic.done"
	check "$nic: the device says that it is a model" grep "^${nic}_0 *virtual .*firmware is a model" $nic.devices
	check "$nic: a sweep finds nothing new" sh -c "cat $nic.log && grep -q '^Nothing new' $nic.log"
	check "$nic: and passes at least 30 cases" holds 'map(select(.result == "pass")) | length >= 30' $nic/results.jsonl
	check "$nic: among them one in which the driver is unbound" \
		holds 'any(.result == "pass" and (.name | test("^faults/.*unbind")))' $nic/results.jsonl
	check "$nic: a firmware command fails by choice, and the finding names the model" \
		grep "unconfirmed on hardware.*firmware" $nic.wrong
	device=$(pgrep -P $guest badflow-nic)
	if [ $nic = efa ]; then
		kill -KILL $guest
		wait $guest 2>/dev/null
		check "SIGKILL leaves no process of the NIC" ends "${device:-$$}"
	else
		kill -KILL "$device"
		ends "$device"
		kill -TERM $guest
		wait $guest
		check "a NIC whose process dies is a broken environment" test $? = 3
		check "and is named" grep "NIC's process died" $nic.guest
	fi
done

check "a program with a fault has a C form" build fault.c
check "which touches no other device" says 2 'failed' "$badflow" exec -- ./repro virt_efa
