badflow 1
# One thread may post to a queue while another polls its completions, and frees its slots.
vary queue post cq = sq "post a" a, rq "post_recv b" b, srq "post_recv shared" b
vary order args = post_first "", poll_first "schedule=2", switching "schedule=11 switches=3"
when queue=srq: needs srq

when queue=srq: shared = create_srq side=peer
when queue=srq: a, b = pair srq=shared
when queue!=srq: a, b = pair
when queue=srq: repeat 3: post_recv shared
when queue!=srq: repeat 3: post_recv b
repeat 2: w = post a
settle poll=no
parallel $args free_runs=2
  more = $post
  poll $cq count=2
end
settle
expect more result=ok
expect w status=success completions=2
