badflow 1
# A QP that can only configure mkeys has room for one such request.
needs mlx5, mkey

a, b = pair max_send_wr=1 max_inline=1
key = create_mkey pd=a
post_mkey a mkey=key
