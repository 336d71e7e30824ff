badflow 1
# An SRQ takes exactly its depth, and takes as many again once they are consumed.
needs srq
vary depth = 1, 3, 4, 15
vary sges = 1, 3
vary via = plain, ex
vary fill = limit, over

shared = create_srq max_wr=$depth max_sge=$sges via=$via side=peer
a, b = pair srq=shared max_send_wr=64
repeat 2
  repeat shared.max_wr: r = post_recv shared sges=$sges
  when fill=over: over = post_recv shared
  repeat shared.max_wr: w = post a
  settle
  expect r status=success data=w
  when fill=over: expect over result=enomem
end
