badflow 1
# An IPv4 header is known by its checksum, also if folding its sum carries again.
needs ud, roce, virtual

choose junk=1
a, b = pair type=ud
h = create_ah pd=a sgid_index=3 traffic_class=38 hop_limit=148
r = post_recv b len=256
post a ah=h len=200
settle
init_ah_from_wc r
