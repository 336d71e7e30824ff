badflow 1
# An armed SRQ raises its event once fewer receives than the limit are left, and not before.
needs srq, async_events
vary consumed = 2, 3, 4, 10
vary via = plain, ex
when consumed=4 via=plain: mirrors test_modify_srq_limit

shared = create_srq max_wr=15 via=$via side=peer
a, b = pair srq=shared
repeat 10: post_recv shared
modify_srq shared limit=7
armed = query_srq shared
repeat $consumed: w = post a
settle
expect armed limit=7
expect w status=success
when consumed=2|3: expect shared event=none
when consumed=4|10: expect shared event=srq_limit_reached
