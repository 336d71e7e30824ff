badflow 1
# mlx5dv_init_obj returns only the bits that it knows, whichever others it is given.
needs model, mlx5
vary object need create known = qp "" create_qp "dvqp_comp_mask<8", srq srq create_srq "dvsrq_comp_mask<2", \
  xrc_srq xrc "create_srq xrcd=domain" "dvsrq_comp_mask<2", dm dm alloc_dm "dvdm_comp_mask<2", \
  cq "" create_cq result=ok, pd "" alloc_pd result=ok, ah ud create_ah result=ok
needs $need

when object=xrc_srq: domain = open_xrcd
x = $create
repeat 17: low = init_obj x query_mask=i
repeat 8: high = init_obj x query_mask=i+2^64-8
repeat 4: middle = init_obj x query_mask=2^31*i
expect low $known
expect high $known
expect middle $known
