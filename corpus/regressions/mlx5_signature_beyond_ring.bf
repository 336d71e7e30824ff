badflow 1
# With MLX5_QP_SIGNATURE, nothing is read beyond a ring that ends with its page.
needs virtual, mlx5

open_device env_qp_signature=yes
a, b = pair max_send_wr=32 max_send_sge=4 max_inline=0 max_recv_wr=0
post a op=write
repeat 64
  post a op=write sges=4
  settle
end
