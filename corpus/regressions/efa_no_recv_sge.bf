badflow 1
# A QP with max_recv_sge 0 is created or refused.
needs efa

create_qp max_recv_sge=0
