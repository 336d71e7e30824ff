badflow 1
# A receive has only its own SGEs, whatever its slot held a lap before.
needs virtual, rc
vary queue to depth = rq b b.max_recv_wr, srq shared shared.max_wr
vary most = 2, 4
when queue=srq: needs srq

when queue=rq: a, b = pair max_recv_wr=4 max_recv_sge=$most
when queue=srq: shared = create_srq max_wr=4 max_sge=$most side=peer
when queue=srq: a, b = pair srq=shared
repeat 2*$depth
  post_recv $to len=128 sges=$most
  post a len=100
  settle query=no
end
r = post_recv $to len=24 sges=$most-1
post a len=40
settle
expect r status=loc_len_err
