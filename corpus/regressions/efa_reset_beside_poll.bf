badflow 1
# A move to RESET rewinds a work queue without the lock under which a poll of its CQ changes it.
needs efa

a, b = pair
post_recv b
post a
settle poll=no
parallel
  poll a
  modify_qp a state=reset
end
