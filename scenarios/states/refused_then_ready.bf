badflow 1
# A send that was refused before RTS does not go out once the QP gets there.
needs !iwarp
vary api = post_send, wr
vary type = reliable, ud
vary state = init, rtr
when api=wr: needs wr_api

a, b = pair type=$type state=$state
r1 = post_recv b
r2 = post_recv b
early = post a api=$api len=24
when state=init: modify_qp a state=rtr
modify_qp a state=rts
w = post a api=$api len=48
settle
expect early result=refused completions=0
expect r1 data=w
expect r2 completions=0
