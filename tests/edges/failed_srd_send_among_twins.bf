badflow 1
# A send that failed for want of a receive is not the one that a later receive holds.

a, b = pair rnr_retry=0
repeat b.max_recv_wr
  post a len=1
  step
  post_recv b
  settle poll=no
  post_recv b
end
post a
