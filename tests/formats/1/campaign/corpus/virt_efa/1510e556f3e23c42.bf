badflow 1
a, b = pair ops=send|read max_send_sge=1
post_recv b
post a
