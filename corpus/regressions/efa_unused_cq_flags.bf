badflow 1
# A CQ keeps its lock, whatever the flags hold that its mask leaves out.
needs efa, cq_ex

queue = create_cq via=ex leftovers=yes
a, b = pair cq=queue
post_recv b
post a
step
parallel
  poll queue
  poll queue
end
