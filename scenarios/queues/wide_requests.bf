badflow 1
# EFA's wide WQEs carry every kind of request, lap after lap, and a dropped batch leaves no trace among them.
needs efa, inline_write, virtual
vary wide args = inline max_inline=80, write "max_inline=80 qp_flags=inline_write", narrow max_inline=32
vary ids = no, yes
vary setter = auto, list

choose long_ids=$ids tx_batch=5
open_device
a, b = pair $args max_send_wr=1
query_efa_qp a
repeat 12
  repeat 5: r = post_recv b len=100
  batch a api=wr finish=abort
    repeat 3: post a
  end
  batch a api=wr
    post a setter=$setter len=a.max_inline flags=signaled|inline
    post a setter=$setter op=send_imm imm=0xa5c3f196 len=100 sges=2
    post a setter=$setter op=write_imm imm=0x5a3c0e69
    post a setter=$setter op=write
    w = post a setter=$setter op=read
    when wide=write: post a setter=$setter op=write len=a.max_inline sges=2 flags=signaled|inline
  end
  batch a api=post_send
    post a op=send_imm len=a.max_inline sges=2 flags=signaled|inline
    post a len=100 sges=2
  end
  settle query=no
end
expect r status=success
expect w status=success
