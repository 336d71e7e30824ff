badflow 1
# Destroying a QP removes its completions, also from a CQ that ignores overruns and has no entry free.
needs mlx5, cq_ex, dc

queue = create_cq cqe=1 cq_flags=ignore_overrun
a, b = pair peer_cq=queue
repeat 2
  post_recv b
  post a
end
settle poll=no
destroy b
c, d = pair type=dc
