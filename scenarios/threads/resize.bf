badflow 1
# A CQ may be resized while another thread polls it.
needs resize_cq
vary order args = resize_first "", poll_first "schedule=2", switching "schedule=6 switches=3"

queue = create_cq cqe=7
a, b = pair cq=queue
repeat 3: post_recv b
repeat 3: w = post a
settle poll=no
parallel $args
  grown = resize_cq queue cqe=100
  poll queue count=2
end
settle
expect grown result=ok
expect w status=success completions=3
