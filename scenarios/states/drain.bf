badflow 1
# A QP in SQD holds new sends until it is back in RTS.
needs rc, !mlx5, !iwarp
vary api = post_send, wr
when api=wr: needs wr_api

a, b = pair
r = post_recv b
modify_qp a state=sqd with=sqd_notify
settle
w = post a api=$api
settle
expect w completions=0
modify_qp a state=rts
settle
expect r data=w
