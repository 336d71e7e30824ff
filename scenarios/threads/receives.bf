badflow 1
# Threads that post to one receive queue each get their slots.
vary queue target = rq b, srq shared
vary schedule args = in_turn "", switching "schedule=3 switches=4"
when queue=srq: needs srq

when queue=srq: shared = create_srq side=peer
when queue=srq: a, b = pair srq=shared
when queue=rq: a, b = pair
parallel $args
  repeat 2: r = post_recv $target
  repeat 2: s = post_recv $target
end
repeat 4: post a
settle
expect r status=success completions=2
expect s status=success completions=2
