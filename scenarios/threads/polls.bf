badflow 1
# Threads that poll one CQ get each completion once between them.
vary cq = plain, ex
vary schedule args = in_turn "", switching "schedule=5 switches=4"
vary sub_cqs = default, one
omit sub_cqs=one cq=plain
when cq=ex: needs cq_ex
when sub_cqs=one: needs efa, virtual

when sub_cqs=one: choose sub_cqs=1
when sub_cqs=one: open_device
queue = create_cq via=$cq
a, b = pair cq=queue
repeat 6: post_recv b
repeat 6: w = post a
settle poll=no
parallel $args
  repeat 2: poll queue
  poll queue count=3
end
settle
expect w status=success completions=6
