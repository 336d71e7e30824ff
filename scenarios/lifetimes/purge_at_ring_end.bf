badflow 1
# Completions that move up, as another QP's are purged, survive it also across the end of the CQ's ring.
needs virtual, write
vary how stop = destroy "destroy a", reset "modify_qp a state=reset"
vary short = 1..4

queue = create_cq cqe=15 via=plain
a, b = pair cq=queue
c, d = pair cq=queue
repeat queue.cqe+1-$short
  post c op=write len=8
  poll queue
end
repeat 3
  kept = post c op=write len=8
  settle poll=no
  post a op=write len=8
  settle poll=no
end
$stop
settle
expect kept status=success
