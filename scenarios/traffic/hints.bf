badflow 1
# Neither a processing hint nor a service level changes what an SRD QP delivers.
needs hints
vary hints = 0, 1, 0xfe

a, b = pair qp_flags=hints sl=0
r = post_recv b
w = post a api=wr hints=$hints
settle
expect r status=success data=w
