badflow 1
# A datagram whose address segment is written by hand arrives as the library's own does.
needs raw_wqe, ud
vary api = raw, wr
vary address arguments = plain "", global "grh=yes sl=3 traffic_class=0x24 flow_label=0x12345 hop_limit=9"

a, b = pair type=ud qkey=0x12345678
h = create_ah pd=a $arguments
r = post_recv b len=200
w = post a api=$api op=send_imm ah=h len=100
settle
expect r status=success data=w
