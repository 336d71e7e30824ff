badflow 1
# Destroying a QP with no receive queue leaves the other QPs of its CQ working.
needs efa

a = create_qp max_recv_wr=0
c, d = pair cq=a
destroy a
post_recv d
post c
