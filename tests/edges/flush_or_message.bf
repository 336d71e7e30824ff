badflow 1
# A receive that a message may have taken solicits no event by its flush.
channel1 = create_channel
cq1 = create_cq channel=channel1
a, b = pair peer_cq=cq1 rnr_retry=6
post a
arm_cq cq1 solicited_only=yes
post_recv b
settle poll=no
modify_qp b state=err
get_cq_event channel1
