badflow 1
# A QP on an SRQ may ask for any receive depth, since ibv_create_qp(3) ignores it.
needs mlx5

shared = create_srq
create_qp srq=shared max_recv_wr=dev.max_rq_wr+1
