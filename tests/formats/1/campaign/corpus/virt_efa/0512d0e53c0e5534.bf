badflow 1
channel1 = create_channel
cq1 = create_cq cqe=8 channel=channel1
a, b = pair cq=cq1 max_send_wr=17 ops=send|read
post_recv b
post_recv b len=20
post a api=auto op=send len=4096
poll b
