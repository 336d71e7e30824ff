badflow 1
# Threads may take and acknowledge the events of one CQ, and another may then destroy it.
needs channel
vary other action = acknowledge "ack_cq_events queue count=1", take "get_cq_event events", destroy "destroy queue"

events = create_channel
queue = create_cq channel=events
a, b = pair cq=queue
repeat 2
  arm_cq queue
  post_recv b
  post a
  when other!=take: get_cq_event events ack=no
  settle query=no
end
when other=take: get_cq_event events ack=no
when other=destroy: ack_cq_events queue count=1
when other=destroy: destroy a
parallel
  x = ack_cq_events queue count=1
  y = $action
end
expect x result=ok
expect y result=ok
