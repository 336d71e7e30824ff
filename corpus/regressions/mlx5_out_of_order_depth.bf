badflow 1
# A QP with MLX5DV_QP_CREATE_OOO_DP and one receive reports a depth of 2, and then of 1.
needs mlx5
a = create_qp qp_flags=out_of_order max_recv_wr=1
query_qp a
