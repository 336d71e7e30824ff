badflow 1
# A completion event carries the cq_context with which its CQ was created.
needs efa, cq_ex

events = create_channel
queue = create_cq channel=events via=dv
a, b = pair cq=queue
arm_cq queue
post_recv b
post a
get_cq_event events
