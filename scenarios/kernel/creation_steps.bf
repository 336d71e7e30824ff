badflow 1
# On a fresh context, a creation may fail at each step in turn. Nothing is left, and traffic works afterwards.
needs model
vary object need create = pd "" alloc_pd, td parent_domain alloc_td, \
  parent parent_domain "parent_domain pd=domain", mw mw2 "alloc_mw pd=domain", \
  channel channel create_channel, xrcd xrc open_xrcd, cq "" "create_cq via=plain", \
  cq_ex cq_ex "create_cq via=ex", cq_dv "" "create_cq via=dv", srq srq "create_srq pd=domain", \
  xrc_srq xrc "create_srq pd=domain cq=queue xrcd=shared", qp "" "create_qp pd=domain cq=queue via=plain", \
  qp_ex wr_api "create_qp pd=domain cq=queue via=ex", ud ud "create_qp type=ud pd=domain cq=queue", \
  xrc_send xrc "create_qp type=xrc pd=domain cq=queue", xrc_recv xrc "create_qp type=xrc_recv srq=receives", \
  dci dc "create_qp type=dc pd=domain cq=queue", dct dc "create_qp type=dct pd=domain cq=queue srq=receives", \
  memcpy memcpy "create_qp pd=domain cq=queue ops=memcpy", mkey mkey "create_mkey pd=domain", \
  reserved_qpn devx "create_devx devx_object=reserved_qpn"
vary context choices = new "eager=no", old "cqe_version_0=yes static_uars=yes commands=written"
omit context=old object=parent|channel|mw|cq_dv|memcpy|ud|mkey|reserved_qpn
when context=old: needs virtual
needs $need

choose $choices
open_device
domain = alloc_pd
when object!=cq|cq_ex|cq_dv: queue = create_cq cqe=32
when object=xrc_srq|xrc_recv: shared = open_xrcd
when object=xrc_recv: receives = create_srq xrcd=shared
when object=dct: receives = create_srq pd=domain
repeat 10
  choose fail_alloc=i+1
  $create
end
repeat 4
  choose fail_alloc=0 fail_command=i+1
  $create
end
choose fail_command=0
second = $create
a, b = pair
r = post_recv b
w = post a
settle
expect second result=ok
expect r status=success data=w
