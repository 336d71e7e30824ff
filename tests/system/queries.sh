#!/usr/bin/env bash
# A wrong answer of a query is found, and its C file shows it only while the library is wrong.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

wrong_answers=$(preloadable wrong_answers) || exit 1

spoiled() {
	WRONG_ANSWER=$1 LD_PRELOAD=$wrong_answers "$badflow" "${@:2}"
}

while read -r wrong device scenario key; do
	spoiled "$wrong" sweep -d "$device" --no-expect -o "$wrong" "$root/scenarios/$scenario.bf" >/dev/null 2>&1
	finding=$(dirname "$(grep -l "\"$key\"" "$wrong"/findings/*/finding.json | head -n 1)")
	check "$wrong: the judge reports $key" build "$finding/repro.c"
	check "$wrong: the C file shows it" exits 1 spoiled "$wrong" exec -- ./repro
	check "$wrong: and passes with an honest library" exits 0 "$badflow" exec -- ./repro
done <<-END
	other_member virt_mlx5 queries/list query.device_max_ee
	overrun virt_efa queries/gids query.overrun
	lost_error virt_mlx5_roce queries/gids_refused call.result
	rate virt_efa queries/rates query.rate_to_mbps
	name virt_efa queries/names query.port_state_str
	flag virt_mlx5 queries/mlx5_device query.mlx5_flags
	uncleared virt_efa queries/efa_device query.uncleared
	open_context virt_mlx5 contexts/imported leak.objects
END

# The last line is the finding, so that all the others are in its C file.
cat >all.bf <<-END
	badflow 1
	c = open_device env_cqe_size=128 env_qp_signature=yes env_stall_loops=-1
	set_context_attr c refused_buffer=9
	d = import_device
	destroy c
	open_device open_flags=devx open_mask=4
	import_device descriptor=null
	q = create_cq
	a = create_qp cq=q
	m = reg_mr
	h = create_ah
	spare = open_device
	list_devices
	query_fork
	query_device_ex context=spare
	query_device_ex room=264
	query_port
	query_port room=0
	query_port room=64
	query_port_speed
	query_gid
	query_gid_ex
	query_gid_ex room=40
	query_gid_table
	query_gid_table room=40 entries=64 index=1
	query_pkey
	get_pkey_index
	resolve_eth_l2
	query_rt_values
	query_mlx5_device
	query_mlx5_port
	query_mlx5_port room=64
	get_clock_info
	init_obj a pd=a
	init_obj q
	init_obj h
	query_efa_device
	query_ah h
	query_efa_mr m
	query_efa_qp a
	query_efa_cq q
	get_max_sq_depth
	get_max_rq_depth
	convert inc_rkey input=255
	convert devx_set64 input=7 index=1
	convert devx_get64 input=7 index=2
	convert rate_to_mbps input=5
END
for device in virt_mlx5_roce virt_efa; do
	spoiled rate export -d "$device" -o "$device.c" all.bf >/dev/null 2>&1
	check "$device: a C file with every call builds" build "$device.c"
	check "$device: and runs to its end" exits 0 "$badflow" exec -- ./repro
done
