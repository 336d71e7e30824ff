badflow 1
# Threads may create and destroy objects at once, though these share the tables of their context.
vary object need make = qp "" "create_qp cq=queue", cq "" create_cq, srq srq create_srq, \
  xrc_srq xrc "create_srq xrcd=domain cq=queue", mkey mkey create_mkey, td parent_domain alloc_td, \
  reserved_qpn devx "create_devx devx_object=reserved_qpn"
vary calls = create, destroy, create_first, destroy_first
vary cqe_version = 1, 0
omit cqe_version=0 object!=qp|xrc_srq|srq
when object!=qp|cq: needs $need
when cqe_version=0: needs virtual, mlx5

when cqe_version=0: choose cqe_version_0=yes
when cqe_version=0: open_device
when object=xrc_srq: domain = open_xrcd
queue = create_cq
old = $make
older = $make
kept = $make
parallel
  when calls=create|create_first: x = $make
  when calls=destroy|destroy_first: x = destroy old
  when calls=create|destroy_first: y = $make
  when calls=destroy|create_first: y = destroy older
end
expect x result=ok
expect y result=ok
