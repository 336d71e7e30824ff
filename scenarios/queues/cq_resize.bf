badflow 1
# Resizing a CQ keeps the completions in it, in order, wherever they lie in its ring.
needs rc, resize_cq
vary size = 4, 16, 100
vary before = 0, 6, 13
vary held = 0, 4
vary entry args = plain "", wide "cqe_size=128", ex "via=ex"
when entry=wide: needs mlx5
when entry=ex: needs cq_ex

queue = create_cq cqe=7 $args
a, b = pair cq=queue
repeat $before
  post a op=write
  poll queue
end
repeat $held: kept = post a op=write
settle poll=no
resized = resize_cq queue cqe=$size
settle
repeat 3: later = post a op=write
settle
expect resized result=ok
expect queue cqe>=$size
when held=4: expect kept status=success
expect later status=success
