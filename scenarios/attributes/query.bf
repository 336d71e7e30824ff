badflow 1
# A query returns each attribute as it was set.
needs !iwarp
vary type need mask = rc rc 0x1ffff9, uc uc 0x1ffff9, ud ud "state|cap|pkey_index|port|qkey|sq_psn", \
  srd srd "state|cap|pkey_index|port|qkey|sq_psn|rnr_retry", dc dc "state|access|port|rnr_timer|mtu|av"
vary route args = local "sl=3 static_rate=gbps_5", global "grh=yes traffic_class=0x44 flow_label=0x54321 hop_limit=33"
omit type=ud|srd|dc route=global
needs $need

a, b = pair type=$type $args sig_all=yes mtu=512 timeout=17 retry=5 rnr_retry=3 rnr_timer=9 \
  reads_out=4 reads_in=2 sq_psn=0x123456 rq_psn=0x654321 qkey=0x2468 access=remote_write
when type!=dc: seen = query_qp a mask=$mask
other = query_qp b mask=$mask
when type=rc: expect seen timeout>=17 retry=5 rnr_retry=3 rnr_timer=9 reads_out=4 reads_in=2 if=loopback
when type=rc|uc: expect seen mtu=512 sq_psn=0x123456 rq_psn=0x654321 remote_qpn=b.qp_num sig_all=yes
when type=rc|uc: expect other sq_psn=0x654321 rq_psn=0x123456 remote_qpn=a.qp_num
when type=rc|uc route=local: expect seen sl=3 if=infiniband
when type=rc|uc route=global: expect seen grh=yes flow_label=0x54321 traffic_class=0x44 if=model
when type=ud|srd: expect seen qkey=0x2468 sq_psn=0x123456 port=dev.port
when type=dc: expect other state=rtr mtu=512 rnr_timer=9
