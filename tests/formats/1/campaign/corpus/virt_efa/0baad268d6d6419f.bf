badflow 1
a, b = pair max_send_wr=7 via=dv qp_flags=none max_recv_sge=2
post_recv b len=dev.mtu_bytes-1
post_recv b len=dev.mtu_bytes-1
destroy b
post a api=auto op=send len=dev.mtu_bytes-1
poll b
post_recv b len=dev.mtu_bytes-1
