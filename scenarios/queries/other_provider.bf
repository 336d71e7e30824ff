badflow 1
# A provider's own query is refused on the device of another.
vary query need call = mlx5_device !mlx5 query_mlx5_device, mlx5_port !mlx5 query_mlx5_port,
	clock !mlx5 get_clock_info, init_obj !mlx5 "init_obj a", efa_device !efa query_efa_device,
	efa_mr !efa "query_efa_mr m", efa_qp !efa "query_efa_qp a", efa_cq !efa "query_efa_cq q",
	sq_depth !efa get_max_sq_depth, rq_depth !efa get_max_rq_depth
needs $need

q = create_cq
a = create_qp cq=q
m = reg_mr
r = $call
expect r result=eopnotsupp
