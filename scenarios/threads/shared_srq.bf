badflow 1
# An SRQ gets its slots back from threads that poll, or destroy, QPs with CQs of their own.
needs srq
vary other action = poll "poll d", destroy "destroy d", post "post_recv shared"

shared = create_srq max_wr=7 side=peer
a, b = pair srq=shared
c, d = pair srq=shared
repeat 2: post_recv shared
post a
post c
settle poll=no
parallel
  poll b
  $action
end
repeat 2: r = post_recv shared
repeat 2: post a
settle
expect r result=ok
