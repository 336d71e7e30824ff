badflow 1
# A receive is refused in RESET, taken from INIT on, and in ERR is flushed or refused.
needs !iwarp
vary type = reliable, ud, uc
vary state = reset, init, rtr, rts, err

when state!=err: a, b = pair type=$type peer_state=$state
# The flush of an earlier receive shows that the device has finished its move to ERR.
when state=err: a, b = pair type=$type peer_state=init
when state=err: post_recv b
when state=err: modify_qp b state=err
when state=err: settle
r = post_recv b
when state=rtr|rts: w = post a
settle
when state=reset: expect r result=refused
when state=init: expect r result=ok completions=0
when state=rtr|rts: expect r status=success data=w
when state=err: expect r status=wr_flush_err unless=efa
