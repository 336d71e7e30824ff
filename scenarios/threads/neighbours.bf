badflow 1
# Threads may post to QPs of their own, which can share a doorbell register and a CQ.
vary others = 0, 10

# libmlx5 has 4 registers for one QP each, and then hands out 12 in turn.
queue = create_cq
repeat 4: create_qp cq=queue
a, b = pair cq=queue
repeat $others: create_qp cq=queue
c, d = pair cq=queue
post_recv b
post_recv d
parallel
  v = post a
  w = post c
end
settle
expect v status=success
expect w status=success
