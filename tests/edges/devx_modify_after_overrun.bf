badflow 1
# The overrun of its CQ stops a QP, so the firmware may refuse to modify it.
cq1 = create_cq cqe=1
a, b = pair cq=cq1
repeat 3
  post_recv b
  set_udp_sport a
  devx_query a
  post a
  poll b
end
