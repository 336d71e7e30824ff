badflow 1
# A QP with no receive queue is made or refused without undefined arithmetic.
needs efa

create_qp max_recv_wr=0
