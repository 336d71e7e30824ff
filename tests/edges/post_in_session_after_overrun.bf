badflow 1
# An entry that a CQ has overwritten outlives a RESET, so libmlx5 takes an empty queue for full.
cq1 = create_cq cq_flags=ignore_overrun
a, b = pair type=xrc cq=cq1
repeat 2
  post_recv b
  settle poll=no
  resize_cq a cqe=1
  connect a b
  post a api=wr
  post a
end
start_poll cq1
post a
