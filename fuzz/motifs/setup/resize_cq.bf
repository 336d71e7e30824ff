badflow 1
# A CQ is resized with completions in it, at some position of its ring.
weight 4
needs resize_cq
vary earlier = 1, 3, 7, 12
vary size = 1, 3, 4, 8, 16, 64, 200

q = create_cq $cq_size $cq_kind
a, b = pair cq=q $peer_cq
repeat $earlier
	include traffic
	settle
end
repeat $few
	include traffic
end
settle poll=no
resize_cq q cqe=$size
include traffic
include poll_cq
