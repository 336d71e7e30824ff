badflow 1
# SRD may deliver and complete in any order, and each request still completes exactly once.
needs srd
vary seed = 1, 2, 3
vary cq = plain, ex
vary api = post_send, wr

choose reorder=$seed
queue = create_cq cqe=128 via=$cq
a, b = pair cq=queue max_send_wr=32 max_recv_wr=32
repeat 3
  repeat 20: r = post_recv b
  repeat 20: w = post a api=$api len=i+1
  settle
end
expect w status=success completions=60
expect r status=success completions=60
