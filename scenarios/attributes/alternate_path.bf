badflow 1
# An alternate path is kept apart from the primary one, and needs a port that exists.
needs rc, infiniband, model
vary port = good, zero, over
vary route args = local "", global "alt_grh=yes alt_traffic_class=0x30 alt_flow_label=0x777 alt_hop_limit=5"
omit port!=good route=global

a, b = pair sl=1 timeout=12 grh=yes traffic_class=4 flow_label=0x99
when port=good: load = modify_qp a with=alt_path alt_sl=6 alt_path_bits=1 alt_static_rate=gbps_40 alt_timeout=20 \
  alt_pkey_index=1 $args
when port=zero: load = modify_qp a with=alt_path alt_port=0
when port=over: load = modify_qp a with=alt_path alt_port=dev.ports+1
seen = query_qp a mask=av|alt_path|timeout|pkey_index
post_recv b
w = post a
settle
when port=good: expect seen alt_sl=6 alt_static_rate=gbps_40 alt_timeout=20 alt_pkey_index=1
when port!=good: expect load result=refused
expect seen sl=1 timeout=12 pkey_index=0
expect w status=success
