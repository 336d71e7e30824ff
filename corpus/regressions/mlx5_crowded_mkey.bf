badflow 1
# The sends behind an unpolled mkey request leave its wr_id alone.
needs mlx5, mkey

a, b = pair max_inline=1
key = create_mkey pd=a
post_mkey a mkey=key
step
repeat a.max_send_wr-1: post a
