badflow 1
# Two QPs whose send and receive CQs are each other's can be stopped at once, with no deadlock.
vary how first second = destroy "destroy a" "destroy b", reset "modify_qp a state=reset" "modify_qp b state=reset", \
  mixed "destroy a" "modify_qp b state=reset"
vary schedule args = in_turn "", switching "schedule=4 switches=3"

one = create_cq
two = create_cq
a = create_qp cq=one recv_cq=two
b = create_qp cq=two recv_cq=one
parallel $args
  x = $first
  y = $second
end
expect x result=ok
expect y result=ok
