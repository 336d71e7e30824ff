badflow 1
# Hand-written WQEs of each kind and shape work on a DevX ring and through mlx5dv_wr_raw_wqe.
vary type need = devx devx, rc raw_wqe
vary op = send, write, write_imm, read, fetch_add
vary shape args = plain "", list "sges=2", inline "len=20 flags=signaled|inline"
omit op=read|fetch_add shape=inline
omit op=fetch_add shape=list
needs $need

a, b = pair type=$type max_send_wr=2
repeat 6
  when op=send|write_imm: r = post_recv b
  w = post a api=raw op=$op $args
  settle query=no
end
expect w status=success
when op=send: expect r data=w
when op!=send: expect w data=w
