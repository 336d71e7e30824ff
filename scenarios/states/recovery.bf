badflow 1
# A QP that failed works again after RESET, whether or not its completions were polled first.
needs !iwarp
vary api = post_send, wr
vary type = reliable, ud
vary polled = yes, no
vary before = 0, 3
vary cq = plain, ex
when api=wr: needs wr_api
when cq=ex: needs cq_ex

queue = create_cq via=$cq
a, b = pair type=$type cq=queue
mine = reg_mr pd=a
repeat $before: post_recv b
repeat $before: post a api=$api
repeat 2: post_recv a
post a api=$api sge=mine:mine.end:64
settle poll=$polled
connect a b
r = post_recv b
w = post a api=$api
settle
expect w status=success
expect r status=success data=w
