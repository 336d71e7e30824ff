badflow 1
# What a CQE leaves undefined never shows in a completion, good or failed, moved or not.
needs model
vary junk = 1, 7
vary kind need = reliable "", ud "", xrc xrc
vary cq args also = plain via=plain "", extended via=ex "", large "via=dv cqe_size=128" mlx5
needs $need
needs $also

choose junk=$junk
q = create_cq cqe=32 $args
a, b = pair type=$kind cq=q peer_cq=q
repeat 4
  r = post_recv b len=256
  w = post a len=i*20+1
  post_recv b len=256
  post a op=send_imm imm=0xfeed len=100
  when kind!=ud: post a op=read len=i*20+1
  when kind!=ud: post a op=write
  step
  when cq=large: resize_cq q cqe=64*i+64
  settle
  expect r status=success data=w
end
other = alloc_pd
foreign = reg_mr pd=other
bad = post a sge=foreign:0:64
settle
expect bad status=loc_prot_err
