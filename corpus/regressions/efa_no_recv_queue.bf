badflow 1
# A receive on a QP with no receive queue is refused.
needs efa

a, b = pair max_recv_wr=0
post_recv b
