badflow 1
# Two QPs take their receives from one SRQ.
needs srq
vary type = rc, ud
vary api = post_send, wr
when api=wr: needs wr_api
when type=rc api=post_send: mirrors test_rc_srq_traffic

shared = create_srq side=peer
a, b = pair type=$type srq=shared
c, d = pair type=$type srq=shared
repeat 5
  r1 = post_recv shared
  w1 = post a api=$api
  settle query=no
  r2 = post_recv shared
  w2 = post c api=$api
  settle query=no
end
expect r1 status=success data=w1
expect r2 status=success data=w2
