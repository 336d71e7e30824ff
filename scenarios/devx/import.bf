badflow 1
# An imported object is the original: it can be used and destroyed in its place.
needs devx, devx_export
vary object create = umem reg_umem, var "create_devx devx_object=var", cq "create_devx devx_object=cq", \
  qpn_range "create_devx devx_object=qpn_range", qp "create_qp type=devx"
vary keep = yes, no

x = $create
choose fail_alloc=1
reimport_devx x keep_import=$keep
choose fail_alloc=0
copy = reimport_devx x keep_import=$keep
when object=umem: create_devx devx_object=cq umem=x
when object=var: map_devx x
when object=cq|qp: devx_query x
expect copy result=ok same_import=yes
