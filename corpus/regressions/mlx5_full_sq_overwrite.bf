badflow 1
# A request that a full send queue refuses leaves the accepted ones alone.
needs mlx5, wr_api

# The first waits for a receive, so a card has not read the last when it is overwritten.
a, b = pair max_send_wr=2
repeat a.max_send_wr: post a api=wr len=1 flags=signaled|inline
post a api=wr
repeat a.max_send_wr: post_recv b
