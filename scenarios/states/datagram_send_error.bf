badflow 1
# A failed datagram stops only the send queue: receives go on, and the QP can return to RTS.
needs ud, !efa
vary api = post_send, wr
when api=wr: needs wr_api

a, b = pair type=ud
mine = reg_mr pd=a
r = post_recv a
bad = post a api=$api sge=mine:mine.end:64
settle
expect a state=sqe
w = post b api=$api
back = modify_qp a state=rts
r2 = post_recv b
w2 = post a api=$api
settle
expect bad status=loc_prot_err
expect r data=w
expect r2 data=w2
