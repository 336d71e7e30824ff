badflow 1
# A hand-written WQE works wherever the end of the ring cuts it, and the next request completes as its own kind.
needs raw_wqe
vary cq = plain, ex
vary shape args = list "len=100 sges=7", inline "len=150 flags=signaled|inline"

near = create_cq via=$cq
a, b = pair cq=near max_send_wr=4 max_send_sge=7 max_inline=150
repeat 16
  w = post a api=raw op=write $args
  next = post a api=wr op=read
  post a api=post_send op=write
  settle query=no
  expect w status=success data=w
end
expect next status=success opcode=read
