badflow 1
# Two threads take each completion once, whatever the flags hold that the CQ's mask leaves out.
needs efa, cq_ex

queue = create_cq via=ex leftovers=yes
a, b = pair cq=queue
post_recv b
post a
step
parallel schedule=13 switches=2
  poll queue
  poll queue
end
