badflow 1
# A send queue keeps the wr_id of as many large mkey configurations as it says it holds.
needs mlx5, mkey

a, b = pair max_inline=128
mkey1 = create_mkey max_entries=32
repeat a.max_send_wr
  settle poll=no
  post_mkey a mkey=mkey1 sges=5
end
