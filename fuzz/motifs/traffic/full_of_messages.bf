badflow 1
# Both queues are filled, and used again.
weight 5

a, b = pair
repeat b.max_recv_wr$or_over: post_recv b len=$len+40
repeat a.max_send_wr$around: post a api=$api len=$len
when maybe=yes: include traffic
settle
include traffic
