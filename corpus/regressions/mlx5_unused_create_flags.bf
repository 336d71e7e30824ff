badflow 1
# The create_flags that a QP's comp_mask leaves out do not limit its receive queue.
needs mlx5, virtual

create_qp via=dv max_recv_wr=dev.max_rq_wr leftovers=yes
