badflow 1
# A pair on a CQ of the program's own.
weight 8

q = create_cq $cq_size $cq_kind
a, b = pair type=$type cq=q $peer_cq $send_depth $recv_depth $scatter
repeat $few
	include traffic
end
include poll_cq
