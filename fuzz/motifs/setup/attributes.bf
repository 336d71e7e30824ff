badflow 1
# A pair whose attributes all differ, and a query of them.
weight 3
needs rc
vary route global = local sl=3, global "grh=yes traffic_class=0x44 flow_label=0x54321 hop_limit=33"
vary has_alt needs = no "", yes infiniband

a, b = pair $global timeout=17 retry=5 rnr_timer=9 reads_out=4 reads_in=2 sq_psn=0x123456 rq_psn=0xfffffe
when has_alt=yes: modify_qp a with=alt_path alt_sl=6 alt_timeout=20 alt_grh=yes alt_flow_label=0x777
query_qp $either_qp mask=0x1ffff9
include traffic
