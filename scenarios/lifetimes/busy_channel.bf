badflow 1
# A channel that a CQ uses cannot be destroyed, and still delivers its events.
needs channel

events = create_channel
queue = create_cq channel=events
a, b = pair cq=queue
refusal = destroy events
arm_cq queue
post_recv b
post a
got = get_cq_event events
expect refusal result=ebusy
expect got result=ok
