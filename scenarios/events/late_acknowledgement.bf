badflow 1
# Completion events may be acknowledged several at once, and the CQ can then be destroyed.
needs channel
vary batch = 0, 2, 3

events = create_channel
queue = create_cq channel=events
a, b = pair cq=queue
repeat 3
  arm_cq queue
  post_recv b
  post a
  get_cq_event events ack=no
  settle query=no
end
acked = ack_cq_events queue count=$batch
destroy a
gone = destroy queue
expect acked acknowledged=$batch
expect gone result=ok
