badflow 1
# A QP with more receive SGEs than the device has is refused.
needs mlx5

create_qp max_recv_sge=2^28+1
