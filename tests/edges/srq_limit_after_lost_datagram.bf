badflow 1
# A datagram that may have found no receive does not count towards the limit.
cq1 = create_cq via=ex
srq1 = create_srq max_wr=2
a, b = pair type=ud srq=srq1
post a
start_poll cq1
modify_srq srq1 limit=2
repeat 3: post_recv srq1
post a
