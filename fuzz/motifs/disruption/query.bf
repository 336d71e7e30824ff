badflow 1
# A query in the middle of traffic, which must agree with the device and disturb nothing.
weight 2
vary of needs query = device "" query_device_ex, port "" query_port, gids "" query_gid_table,
	list "" list_devices, mlx5 mlx5 query_mlx5_device, time mlx5 query_rt_values,
	clock mlx5 get_clock_info, direct mlx5 "init_obj a", efa efa query_efa_device,
	queues efa "query_efa_qp a", neighbour "" resolve_eth_l2, pkey "" query_pkey

a, b = pair
$query
