badflow 1
# A receive is refused in RESET, taken from INIT on, and in ERR is flushed or refused.
needs !iwarp
vary type = reliable, ud, uc
vary state = reset, init, rtr, rts, err

a, b = pair type=$type peer_state=$state
r = post_recv b
when state=rtr|rts: w = post a
settle
when state=reset: expect r result=refused
when state=init: expect r result=ok completions=0
when state=rtr|rts: expect r status=success data=w
when state=err: expect r status=wr_flush_err unless=efa
