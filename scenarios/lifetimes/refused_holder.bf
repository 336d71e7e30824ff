badflow 1
# An object whose destroy has failed still holds what it was made from, and lets go of it at the next try.
needs virtual
vary link need first second = mr_pd "" alloc_pd "reg_mr pd=held", qp_pd "" alloc_pd "create_qp pd=held", \
  ah_pd "ud, !infiniband" alloc_pd "create_ah pd=held", srq_pd srq alloc_pd "create_srq pd=held", \
  mw_pd mw2 alloc_pd "alloc_mw pd=held", mkey_pd mkey alloc_pd "create_mkey pd=held", \
  signature_pd signature alloc_pd "create_mkey pd=held mkey_flags=indirect|signature", \
  dct_pd dc alloc_pd "create_qp type=dct pd=held", \
  qp_cq "" create_cq "create_qp cq=held", qp_recv_cq "" create_cq "create_qp recv_cq=held", \
  dct_cq dc create_cq "create_qp type=dct cq=held", \
  tags_cq tag_matching "create_cq via=ex" "create_srq max_tags=4 cq=held", \
  qp_srq srq create_srq "create_qp srq=held", dct_srq dc create_srq "create_qp type=dct srq=held", \
  srq_xrcd xrc open_xrcd "create_srq xrcd=held", mr_dm dm alloc_dm "reg_dm_mr held", \
  mr_dmah "mlx5, reg_mr_ex" alloc_dmah "reg_mr dmah=held", cq_umem devx reg_umem "create_devx devx_object=cq umem=held"
needs $need

held = $first
holder = $second
choose fail_destroy=1
refused = destroy holder
early = destroy held
gone = destroy holder
last = destroy held
expect refused result=refused
expect early result=refused
expect gone result=ok
expect last result=ok
