badflow 1
# The entries that a QP takes with it, and those that are polled, are room in their CQ at once.
needs mlx5, virtual
vary how action = destroy "destroy a", reset "modify_qp a state=reset", polled "poll queue count=7", \
  resized "resize_cq queue cqe=15"
vary cq = plain, ex

queue = create_cq cqe=7 via=$cq
a, b = pair cq=queue
c, d = pair cq=queue
repeat 7: post a op=write
step
$action
repeat 7: w = post c op=write
step
settle
expect w status=success
expect queue event=none
