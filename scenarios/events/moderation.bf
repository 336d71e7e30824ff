badflow 1
# A moderated CQ still announces its completions.
needs moderation, channel
vary setting args = off "cq_count=0 cq_period=0", slow "cq_count=16 cq_period=100", most "cq_count=1 cq_period=4095"

events = create_channel
queue = create_cq channel=events
set = modify_cq queue $args
a, b = pair cq=queue
arm_cq queue
post_recv b
post a
settle poll=no
got = get_cq_event events
expect set result=ok
expect got result=ok if=virtual
