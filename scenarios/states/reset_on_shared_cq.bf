badflow 1
# Resetting one QP removes none of another QP's completions from their CQ.
needs rc, !iwarp
vary cq args = plain "", ex "via=ex", wide "cqe_size=128"
vary before = 0, 5, 13
when cq=ex: needs cq_ex
when cq=wide: needs mlx5

queue = create_cq cqe=15 $args
a, b = pair cq=queue
c, d = pair cq=queue
repeat $before
  post c op=write
  poll queue
end
repeat 3
  post a op=write
  kept = post c op=read
  settle poll=no query=no
end
modify_qp a state=reset
settle
expect kept status=success data=kept
