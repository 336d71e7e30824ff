badflow 1
# A context of the program's own, with a variable or allocators, or one whose opening fails.
weight 4
vary how weight needs = plain 1 "", variable 6 mlx5, allocators 2 mlx5, import 2 mlx5, failing 2 virtual
vary setting variable = \
	single_threaded env_single_threaded=yes,
	wide env_cqe_size=128,
	no_scatter env_scatter=no,
	qp_signature env_qp_signature=yes,
	srq_signature env_srq_signature=yes,
	doorbell env_prefer_bf=no,
	no_blue_flame env_shut_up_bf=yes,
	few_uuars "env_uuars=2 env_fast_uuars=0",
	stall env_stall=yes,
	adaptive "env_stall=yes env_stall_loops=-1 env_stall_max=200",
	huge env_huge=yes,
	cq_pages env_cq_pages=prefer_huge,
	qp_pages env_qp_pages=all,
	srq_pages env_srq_pages=prefer_contig
vary refused weight = 0 4, 1 1, 2 1, 3 1, 4 1

when how=failing: include fail_call
when how=plain|allocators|failing: c = open_device
when how=variable: c = open_device $variable
when how=import: c = import_device
when how=allocators: set_context_attr c refused_buffer=$refused
a, b = pair
include traffic
