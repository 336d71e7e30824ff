badflow 1
# A query in the middle of traffic, which must agree with the device and disturb nothing.
weight 2
vary query needs = query_device_ex "", query_port "", query_gid_table "", list_devices "",
	query_mlx5_device mlx5, query_rt_values mlx5, get_clock_info mlx5, "init_obj a" mlx5,
	query_efa_device efa, "query_efa_qp a" efa

a, b = pair
$query
