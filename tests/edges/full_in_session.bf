badflow 1
# A receive whose completion was overwritten keeps its slot, so this post would deadlock.
cq1 = create_cq cqe=2 cq_flags=ignore_overrun
a, b = pair cq=cq1 peer_cq=cq1
repeat 2
  repeat 5
    repeat 2
      post_recv b len=1
    end
    settle
  end
  post_recv b
  post a
end
start_poll cq1
post_recv b
