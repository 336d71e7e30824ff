badflow 1
# An XRC SRQ of the program's own, which nothing keeps from being destroyed under its traffic.
weight 3
needs xrc
vary depth = 2, 4, 16

x = open_xrcd side=peer
q = create_cq side=peer $cq_size $cq_kind
s = create_srq xrcd=x cq=q side=peer max_wr=$depth
a, b = pair type=xrc srq=s $send_depth
repeat $few
	post_recv s len=$len
	post a api=$api len=$len
end
settle poll=no
include poll_cq
