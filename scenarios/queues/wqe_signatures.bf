badflow 1
# With MLX5_QP_SIGNATURE every WQE is signed, wherever it lies in its ring.
needs mlx5
vary api = post_send, wr
vary shift = 0, 1

open_device env_qp_signature=yes
a, b = pair max_send_wr=4 max_recv_wr=4 max_send_sge=4 max_recv_sge=3 max_inline=0
repeat $shift: post a api=$api op=write
repeat 12
  batch b
    r = post_recv b sges=i/4+1 len=300
    post_recv b
  end
  w = post a api=$api sges=4 len=200
  post a api=$api sges=4
  settle query=no
  expect r status=success data=w
end
