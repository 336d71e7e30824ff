badflow 1
# An answer that travels in the CQE fills its SGEs in order, wherever the end of the ring cuts their list.
needs scatter_to_cqe
vary api = post_send, wr
vary size len = 64 31, 128 63
vary sges = 3, 7

near = create_cq cqe_size=$size
a, b = pair cq=near max_send_wr=2 max_send_sge=7 max_inline=0 scatter=on
# Each round takes an odd number of blocks, so the read starts at every block in turn.
repeat 8
  w = post a api=$api op=read len=$len sges=$sges
  settle query=no
  post a api=$api op=cmp_swap
  when sges=7: post a api=$api op=write len=8
  settle query=no
  expect w status=success data=w
end
