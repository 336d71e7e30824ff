badflow 1
# The highest bits of a setting reach the kernel.
needs model
vary setting need statement = moderation moderation "modify_cq a cq_count=0xa5c3 cq_period=0xa3d", \
  rate mlx5 "modify_qp_rate_limit a rate_limit=0xa5c3f196 max_burst=0xc3a59169 packet_size=0x96c3", \
  rate_by_modify mlx5 "modify_qp a with=rate_limit rate_limit=0xa5c3f196", ece ece "set_ece a ece=0xa5c3f197", \
  vector "" "create_cq vector=dev.vectors-1", service_level efa "create_qp sl=0xa5", \
  streams dci_streams "create_qp type=dc log_streams=dev.log_streams log_errored=dev.log_errored", \
  tags tag_matching "create_srq max_tags=dev.max_tags", limit srq "modify_srq shared limit=0x2a5d"
needs $need

a, b = pair
when setting=limit: shared = create_srq max_wr=0x3000
$statement
when setting=limit: query_srq shared
when setting=ece: modify_qp a state=rts
when setting=ece: query_ece a
w = post a op=write
settle
expect w status=success
