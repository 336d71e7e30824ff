badflow 1
# Notifications that nobody has read stay in the channel, and do not keep their CQ from being destroyed.
needs channel
vary rounds = 1, 5
vary then = read, destroy

events = create_channel
queue = create_cq channel=events
a, b = pair cq=queue
repeat $rounds
  arm_cq queue
  post_recv b
  post a
  settle
end
when then=destroy: destroy a
when then=destroy: removal = destroy queue
when then=read: got = get_cq_event events
when then=read: expect got result=ok
when then=destroy: expect removal result=ok
