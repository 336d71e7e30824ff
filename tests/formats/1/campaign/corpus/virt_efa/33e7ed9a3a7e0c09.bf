badflow 1
cq1 = create_cq
a, b = pair max_recv_wr=100 max_recv_sge=2 recv_cq=cq1 max_inline=16
post_recv b len=dev.mtu_bytes
post a
