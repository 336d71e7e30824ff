badflow 1
# A request that a full send queue refuses leaves the accepted ones alone.
needs mlx5, wr_api

a, b = pair max_send_wr=1
post a api=wr len=1 flags=signaled|inline
post a api=wr
post_recv b
