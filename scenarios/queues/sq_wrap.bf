badflow 1
# A WQE of any size works wherever the end of the ring cuts it.
vary api = post_send, wr
vary before = 0..15
vary shape args = list "len=150 sges=10", inline "len=150 flags=signaled|inline", \
  pieces "len=150 sges=3 flags=signaled|inline", write "op=write len=140 flags=signaled|inline", \
  read "op=read len=150 sges=10"
needs mlx5

a, b = pair max_send_wr=2 max_send_sge=10 max_inline=150
repeat $before
  post a api=$api op=write len=8
  poll a
end
repeat 3
  when shape!=write|read: r = post_recv b len=150
  w = post a api=$api $args
  settle
  expect w status=success
  when shape!=write|read: expect r byte_len=150 data=w
  when shape=write|read: expect w data=w
end
