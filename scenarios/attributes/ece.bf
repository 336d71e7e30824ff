badflow 1
# A QP takes the ECE options of its own vendor, and connects with them.
needs ece
vary type = rc, dc
vary vendor = own, zero, other
omit type=dc vendor!=own

a, b = pair type=$type state=init peer_state=init
offered = query_ece b
set = set_ece b ece_vendor=$vendor ece=offered.ece
modify_qp b state=rtr peer=a
agreed = query_ece b
modify_qp a state=rtr peer=b
modify_qp a state=rts
r = post_recv b
w = post a
settle
expect offered ece_vendor=own ece_mask=0
when vendor=own: expect set result=ok
when vendor!=own: expect set result=refused
expect agreed ece=offered.ece if=model
expect r status=success data=w
