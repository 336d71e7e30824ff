badflow 1
# Several pairs are spread over two CQs in any way, and one stops.
weight 5

q = create_cq $cq_size $cq_kind
r = create_cq $cq_size $cq_kind
a, b = pair cq=$q_or_r $any_recv_cq $any_peer_cq
c, d = pair cq=$q_or_r $any_recv_cq $any_peer_cq
when maybe=yes: e, f = pair cq=$q_or_r $any_recv_cq $any_peer_cq
when maybe=yes: include traffic
include stop_qp
when maybe=yes: include stop_qp
when maybe=yes: g, h = pair cq=$q_or_r $any_recv_cq $any_peer_cq
post_recv d
post c
post_recv c
post d
