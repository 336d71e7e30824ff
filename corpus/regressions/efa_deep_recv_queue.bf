badflow 1
# A QP has at least the receive queue that it asks for.
needs efa

create_qp max_recv_wr=dev.max_rq_wr/2+1
