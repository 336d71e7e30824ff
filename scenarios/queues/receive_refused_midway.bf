badflow 1
# A list of receives stops at its bad one; those before it are posted and those after it are not.
vary queue limit = b b.max_recv_sge, shared shared.max_sge
vary where before after = first 0 2, middle 1 1, last 2 0
when queue=shared: needs srq

when queue=shared: shared = create_srq side=peer
when queue=shared: a, b = pair srq=shared
when queue=b: a, b = pair
list = batch $queue
  repeat $before: early = post_recv $queue
  bad = post_recv $queue sges=$limit+1
  repeat $after: late = post_recv $queue
end
next = post_recv $queue
repeat $before+1: post a
settle
expect list result=refused
when where!=first: expect early status=success
when where!=last: expect late completions=0 unchanged=yes
expect next status=success
