badflow 1
# An entry that was overwritten keeps its slot of the SRQ.
srq1 = create_srq max_wr=2
cq1 = create_cq cqe=1 cq_flags=ignore_overrun
a, b = pair srq=srq1 peer_cq=cq1
repeat 3
  post_recv srq1
  post a
end
settle poll=no
connect a b
post_recv srq1
