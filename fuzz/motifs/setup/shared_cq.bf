badflow 1
# Two pairs share a CQ, and one stops while completions of both are in it.
weight 8
vary leads = no, yes
vary third_pair = no, yes

q = create_cq $cq_size $cq_kind
a, b = pair cq=q $peer_cq $send_depth $recv_depth $scatter
c, d = pair cq=q $peer_cq
repeat $few
	when leads=yes: post_recv d
	when leads=yes: post c
	include traffic
	post_recv d
	post c
end
settle poll=no
when maybe=yes: include poll_cq
include stop_qp
when third_pair=yes: e, f = pair cq=q
when third_pair=yes: post_recv f
when third_pair=yes: post e
include poll_cq
post_recv d
post c
