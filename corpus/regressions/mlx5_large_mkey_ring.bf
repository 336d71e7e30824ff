badflow 1
# A send queue has room for as many mkey requests as it says, whatever their layouts.
needs mlx5, mkey

a, b = pair max_inline=128
key = create_mkey pd=a max_entries=8
repeat a.max_send_wr: post_mkey a mkey=key sges=8
