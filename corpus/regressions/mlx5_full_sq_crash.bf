badflow 1
# The new API refuses a request on a send queue that the old API has filled.
needs mlx5, wr_api

a, b = pair
repeat a.max_send_wr: post a api=post_send
post a api=wr
