badflow 1
# Objects that come and go many times leave nothing behind.
vary object need create = pd "" alloc_pd, mr "" reg_mr, cq "" create_cq, cq_ex cq_ex "create_cq via=ex", \
  qp "" create_qp, ud ud "create_qp type=ud", srq srq create_srq, ah ud create_ah, mw mw2 alloc_mw, \
  mkey mkey create_mkey, signed signature "create_mkey mkey_flags=indirect|signature", \
  channel channel create_channel, td parent_domain alloc_td, xrcd xrc open_xrcd, \
  dct dc "create_qp type=dct", devx devx "create_qp type=devx"
needs $need

repeat 10
  thing = $create
  gone = destroy thing
  expect gone result=ok
end
