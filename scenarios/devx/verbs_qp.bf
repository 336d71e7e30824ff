badflow 1
# DevX sees the state of a QP of verbs, and RTS to RTS works only in RTS and leaves it working.
needs devx, model
vary state = reset, init, rtr, rts, err

a, b = pair state=$state
seen = devx_query a
change = devx_modify a
w = post a op=write
settle
expect seen state=$state
when state=rts: expect change result=ok
when state=rts: expect w status=success
when state!=rts: expect change result=eremoteio
