badflow 1
# Traffic goes on when the 16-bit counters of WQEs wrap.
needs virtual
vary api via = post_send plain, wr ex
vary queue = own, srq
omit api=post_send queue=srq
when api=wr: needs wr_api, cq_ex
when queue=srq: needs srq
when api=wr queue=own: needs !srq
when api=post_send: needs mlx5

events = create_channel
sent = create_cq via=$via channel=events
received = create_cq via=$via side=peer
when queue=srq: shared = create_srq side=peer
when queue=srq: a, b = pair cq=sent peer_cq=received srq=shared
when queue=own: a, b = pair cq=sent peer_cq=received
mine = reg_mr pd=a
theirs = reg_mr pd=b
# Bursts of 15, so that one of them lies across the wrap.
repeat 4372
  when queue=srq: repeat 15: post_recv shared sge=theirs:i*64:8
  when queue=own: repeat 15: post_recv b sge=theirs:i*64:8
  repeat 15: post a api=$api sge=mine:i*8:8
  poll sent count=15
  poll received count=15
end
arm_cq sent
step
idle = get_cq_event events
expect idle result=eagain
expect sent completions=65580
expect received completions=65580
