badflow 1
# A QP in SQD holds new sends, while other QPs go on, until it is back in RTS.
needs rc, !mlx5, !iwarp
vary api = post_send, wr
when api=wr: needs wr_api

a, b = pair
r = post_recv b
modify_qp a state=sqd with=sqd_notify
settle
w = post a api=$api
# Nothing is owed now, so this traffic is what gives a real device the time to look at the send.
c, d = pair
repeat 4
  post_recv d
  other = post c
  settle
end
expect other status=success
expect w completions=0
modify_qp a state=rts
settle
expect r data=w
