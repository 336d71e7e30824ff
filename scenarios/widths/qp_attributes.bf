badflow 1
# Every bit of each attribute, on both paths, comes back from a query.
needs model, mlx5
vary bits level path other numbers = \
  odd 13 "path_bits=1 dlid_path_bits=2 traffic_class=0xa5 flow_label=0x96c3b hop_limit=0xc9 static_rate=gbps_60" \
  "alt_sl=10 alt_path_bits=2 alt_traffic_class=0x5a alt_flow_label=0x693c4 alt_hop_limit=0x36 alt_timeout=10" \
  "timeout=21 retry=5 rnr_retry=2 rnr_timer=26 reads_out=16 reads_in=1 sq_psn=0xa5c3f1 rq_psn=0x5a3c0e mtu=256", \
  even 10 "path_bits=2 dlid_path_bits=1 traffic_class=0x5a flow_label=0x693c4 hop_limit=0x36 static_rate=gbps_40" \
  "alt_sl=13 alt_path_bits=1 alt_traffic_class=0xa5 alt_flow_label=0x96c3b alt_hop_limit=0xc9 alt_timeout=21" \
  "timeout=10 retry=2 rnr_retry=5 rnr_timer=5 reads_out=2 reads_in=8 sq_psn=0x5a3c0e rq_psn=0xa5c3f1 mtu=1024"
vary command args = plain "", extended qp_flags=out_of_order
vary link need = infiniband infiniband, roce roce
needs $need

choose next_number=0xa5c3f1
when link=infiniband: a, b = pair grh=yes sl=$level $path $numbers $args
when link=roce: a, b = pair sl=5 $path $numbers $args
query_qp a mask=0x1ffff9
when link=infiniband: modify_qp a with=alt_path alt_grh=yes alt_pkey_index=3 alt_static_rate=gbps_30 $other
seen = query_qp a mask=0x1ffff9
query_qp b mask=0x1ffff9
w = post a op=write
settle
expect seen result=ok remote_qpn=b.qp_num
expect w status=success
