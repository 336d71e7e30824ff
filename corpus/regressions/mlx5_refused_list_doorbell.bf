badflow 1
# The request before the refused one of a list gets its doorbell.
needs virtual, mlx5

a, b = pair
batch a api=post_send
  post a op=write
  post a op=write len=a.max_inline+1 flags=signaled|inline
end
