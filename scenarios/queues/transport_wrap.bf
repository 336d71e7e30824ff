badflow 1
# On each transport, every kind of WQE works at each place in the ring, and over what another kind has left there.
needs mlx5
vary type = rc, uc, ud, xrc, dc
vary way api setter via = plain post_send auto plain, builders wr auto ex, lists wr list plain
vary shape args = one "len=100", list "len=100 sges=7", inline "len=100 flags=signaled|inline", \
  pieces "len=100 sges=5 flags=signaled|inline"
omit type=dc way=plain
omit way=builders shape=list|pieces

near = create_cq via=$via
a, b = pair type=$type cq=near max_send_wr=4 max_send_sge=7 max_inline=100
repeat 19
  r = post_recv b len=140
  post_recv b
  w = post a api=$api setter=$setter op=send_imm $args
  post a api=$api setter=$setter len=i flags=signaled|inline
  settle query=no
  when type!=ud: post a api=$api setter=$setter op=write $args
  when type=rc|xrc|dc: post a api=$api setter=$setter op=cmp_swap swap=i
  when type=rc|xrc|dc: post a api=$api setter=$setter op=read len=100 sges=i/3+1
  settle query=no
  expect r status=success data=w
end
