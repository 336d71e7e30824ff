badflow 1
# Of two threads that post to a queue with one free slot, one gets it, and a poll may free more.
needs virtual
vary poll = no, yes
vary schedule = 1..3

a, b = pair max_send_wr=4 max_recv_wr=128
repeat a.max_send_wr+1: post_recv b
repeat a.max_send_wr-1: w = post a
settle poll=no
parallel schedule=$schedule switches=3
  post a
  post a
  when poll=yes: poll a
end
settle
expect w status=success
