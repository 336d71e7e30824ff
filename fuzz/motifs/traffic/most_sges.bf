badflow 1
# As many SGEs as the queues take, or one more.
weight 3
vary bytes = $len, 1024

a, b = pair
post_recv b len=2048 sges=b.max_recv_sge$seldom_over
post a api=$api len=$bytes sges=a.max_send_sge$seldom_over
include pause
