badflow 1
# An SRQ's receive that meets a page fault is posted again by libmlx5, and completes once, unseen.
needs virtual, mlx5
vary faults = 0, 1, 0x55, 0xff
vary type to = rc s, xrc b
vary cq = plain, ex
vary depth wrs = small 3, without_spares dev.max_srq_wr-1
omit type=xrc depth=without_spares

q = create_cq cqe=64 via=$cq
when type=rc: s = create_srq max_wr=$wrs max_sge=3
when type=rc: a, b = pair srq=s peer_cq=q rnr_retry=7
when type=xrc: a, b = pair type=xrc peer_cq=q rnr_retry=7
choose page_faults=$faults
repeat 6
  r = post_recv $to sges=i/3+1 len=200
  w = post a len=100+i
  repeat 9
    step
    poll q
    settle query=no
  end
  expect r status=success data=w
  expect w status=success
end
repeat 3: rest = post_recv $to
choose page_faults=$faults
repeat 3: last = post a
repeat 12
  step
  poll q
  settle query=no
end
expect rest status=success completions=3
expect last status=success completions=3
