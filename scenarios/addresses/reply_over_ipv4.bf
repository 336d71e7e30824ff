badflow 1
# A datagram over IPv4 is answered over IPv4, also if the undefined bytes before its header look like IPv6.
needs ud, roce, virtual
vary junk = 0, 1
vary size len = small 8, large 200

choose junk=$junk
a, b = pair type=ud
h = create_ah pd=a sgid_index=3 traffic_class=0xb8 hop_limit=9
r = post_recv b len=256
post a ah=h len=$len
settle
way = init_ah_from_wc r
back = create_ah_from_wc r
answer = post_recv a
w = post b ah=back
settle
expect way result=ok grh=yes sgid_index=3 dgid=r.sgid traffic_class=0xb8
expect answer status=success src_qp=b.qp_num data=w
