badflow 1
# Of two threads that post to a queue with one free slot, one gets it, and a poll may free more.
needs model
vary queue post cq = sq "post a" a, rq "post_recv b" b
vary poll = no, yes
vary schedule = 1..3

when queue=sq: a, b = pair max_send_wr=4 max_recv_wr=128
when queue=sq: repeat a.max_send_wr+1: post_recv b
when queue=sq: repeat a.max_send_wr-1: w = post a
when queue=rq: a, b = pair max_recv_wr=4
when queue=rq: repeat b.max_recv_wr-1: post_recv b
when queue=rq: repeat 2: w = post a
settle poll=no
parallel schedule=$schedule switches=3
  $post
  $post
  when poll=yes: poll $cq
end
settle
expect w status=success
