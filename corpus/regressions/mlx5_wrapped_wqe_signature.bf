badflow 1
# With MLX5_QP_SIGNATURE, a WQE that wraps around the ring's end is signed as the device reads it.
needs virtual, mlx5

open_device env_qp_signature=yes
a, b = pair max_send_wr=4 max_send_sge=4 max_inline=0
post a op=write
repeat 16
  post a op=write sges=4
  settle
end
