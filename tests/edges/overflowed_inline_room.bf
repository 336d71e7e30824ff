badflow 1
# An inline size that overflows leaves as little room as a small one, so two known defects meet.
needs mlx5, mkey

a, b = pair max_inline=2^31-51
repeat 5
  key = create_mkey
  post a op=read
  post_mkey a mkey=key
end
