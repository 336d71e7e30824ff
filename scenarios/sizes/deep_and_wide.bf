badflow 1
# The deepest send queue has room for three SGEs a request. With more it is refused, or works.
needs rc, model
vary sges = 3, 5

control, its_peer = pair max_send_sge=$sges
expect control state=rts
a, b = pair max_send_sge=$sges max_send_wr=dev.max_qp_wr
r = post_recv b
w = post a sges=$sges
settle
when sges=3: expect r status=success data=w
