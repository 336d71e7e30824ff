badflow 1
# A max_recv_sge whose bytes are a multiple of 2^32 is refused before a size of 0 is rounded up.
needs mlx5

create_qp max_recv_sge=2^30
