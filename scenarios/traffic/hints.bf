badflow 1
# Neither a processing hint nor a service level changes what an SRD QP delivers.
needs hints
vary hints = 0, 1, 0xfe
vary sl = 0, 8
when sl=8: needs virtual

a, b = pair qp_flags=hints sl=$sl
r = post_recv b
w = post a api=wr hints=$hints
settle
expect r status=success data=w
