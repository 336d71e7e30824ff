badflow 1
# A send queue holds as many of its largest requests as it says, on each transport and for each set of builders.
needs mlx5, model
vary kind type ops op = rc rc send send, rc_write rc write write, rc_read rc read read, uc uc write write, \
  ud ud send send, xrc xrc send send, xrc_write xrc write write, dc dc send send, dc_write dc write write, \
  rc_old rc none write, uc_old uc none write, ud_old ud none send, xrc_old xrc none write
vary sges = 1..4

a, b = pair type=$type ops=$ops max_send_wr=4 max_recv_wr=32 max_send_sge=$sges max_inline=0
when op=send: repeat a.max_send_wr: post_recv b len=300
repeat a.max_send_wr: w = post a op=$op sges=a.max_send_sge len=100
settle
when op=send: repeat a.max_send_wr: post_recv b len=300
when op!=read: repeat a.max_send_wr: v = post a op=$op len=a.max_inline flags=signaled|inline
settle
expect w status=success
when op!=read: expect v status=success
