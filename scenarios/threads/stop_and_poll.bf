badflow 1
# A QP may be destroyed or reset while another thread polls a CQ that holds its completions.
vary how action = destroy "destroy a", reset "modify_qp a state=reset"
vary polled = sends, receives
vary order args = stop_first "", poll_first "schedule=2", switching "schedule=9 switches=3"
vary older first second = sends sends receives, receives receives sends
omit older=receives order=switching
# libefa is known to write far beyond a block when it polls after a RESET.
when how=reset: needs !efa

$first = create_cq
$second = create_cq
a = create_qp cq=sends recv_cq=receives
b = create_qp side=peer
connect a b
c = create_qp cq=sends recv_cq=receives
d = create_qp side=peer
connect c d
repeat 2
  post_recv a
  post_recv b
  post_recv c
  post_recv d
  post a
  post b
  kept = post c
  post d
end
settle poll=no
parallel $args free_runs=2
  $action
  poll $polled count=2
end
settle
expect kept status=success completions=2
