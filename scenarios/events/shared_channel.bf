badflow 1
# Two CQs on one channel each get their own notifications.
needs channel, loopback

events = create_channel
near = create_cq channel=events
far = create_cq channel=events
a, b = pair cq=near peer_cq=far
arm_cq near
arm_cq far
post_recv b
post a
repeat 2: get_cq_event events
expect near notifications=1
expect far notifications=1
