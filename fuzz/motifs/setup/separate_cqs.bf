badflow 1
# A QP has one CQ for each of its queues.
weight 3

q = create_cq $cq_size $cq_kind
r = create_cq $cq_size $cq_kind
a, b = pair cq=q recv_cq=r $send_depth $recv_depth $scatter
post_recv a
post b
include traffic
settle poll=no
when maybe=yes: include stop_qp
include poll_cq
