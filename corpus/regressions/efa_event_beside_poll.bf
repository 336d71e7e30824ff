badflow 1
# Taking a completion event counts it without the CQ's lock, and a poll reads that count for its doorbell.
needs efa

events = create_channel
queue = create_cq channel=events
a, b = pair cq=queue
arm_cq queue
post_recv b
post a
settle poll=no
parallel
  get_cq_event events
  poll queue
end
