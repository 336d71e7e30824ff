badflow 1
# A new QP that gets a destroyed one's number gets none of its completions.
vary cq = plain, ex
vary polled = yes, no
vary api = post_send, wr
when api=wr: needs wr_api
when cq=ex: needs cq_ex

choose reuse_qpn=yes
queue = create_cq via=$cq
a, b = pair cq=queue
repeat 2: post_recv b
repeat 2: post a api=$api
settle poll=$polled
destroy a
c, d = pair cq=queue
r = post_recv d
w = post c api=$api len=40
settle
expect w status=success completions=1
expect r data=w
