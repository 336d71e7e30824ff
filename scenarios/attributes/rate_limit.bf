badflow 1
# A rate limit is taken or refused, and a burst with no rate is refused. The QP works on.
needs mlx5
vary limit args = rate "", burst "max_burst=8192 packet_size=1024", no_rate "rate_limit=0 max_burst=8192"

a, b = pair
set = modify_qp_rate_limit a $args
r = post_recv b
w = post a
settle
when limit=no_rate: expect set result=einval
expect r status=success data=w
