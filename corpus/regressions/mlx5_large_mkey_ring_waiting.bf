badflow 1
# Mkey requests that the queue has room for leave alone the sends that wait before them.
needs mlx5, mkey, virtual

a, b = pair max_inline=128
repeat b.max_recv_wr: post_recv b
repeat a.max_send_wr: post a
settle
key = create_mkey pd=a max_entries=16
repeat b.max_recv_wr: post_mkey a mkey=key sges=8
