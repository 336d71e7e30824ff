badflow 1
# A send that a late receive may still save solicits no event.
channel1 = create_channel
cq1 = create_cq channel=channel1
a, b = pair cq=cq1
arm_cq cq1 solicited_only=yes
connect a b rnr_retry=6
post a
post_recv b
get_cq_event channel1
