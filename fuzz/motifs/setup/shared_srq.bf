badflow 1
# Two pairs share an SRQ and a CQ. One stops, and the other must get every slot back.
weight 5
needs srq
vary depth = 2, 4, 8

s = create_srq max_wr=$depth
q = create_cq $cq_size $cq_kind
a, b = pair srq=s peer_cq=q
c, d = pair srq=s peer_cq=q
repeat s.max_wr: post_recv s len=$len
post c len=$len
repeat $few: post a len=$len
settle poll=no
include stop_qp
include poll_cq
repeat s.max_wr+1: post_recv s len=$len
repeat s.max_wr: post c len=$len
