badflow 1
# A creation that the kernel refuses fails with the kernel's errno.
needs virtual
vary object need create = pd "" alloc_pd, mr "" "reg_mr pd=a", mw mw2 "alloc_mw pd=a", \
  channel channel create_channel, xrcd xrc open_xrcd, cq "" "create_cq via=plain", cq_ex cq_ex "create_cq via=ex", \
  srq srq "create_srq pd=a via=plain", srq_ex srq "create_srq pd=a via=ex", \
  qp "" "create_qp pd=a cq=a via=plain", qp_ex wr_api "create_qp pd=a cq=a via=ex", ah efa "create_ah pd=a", \
  mkey mkey "create_mkey pd=a"
vary commands errno = methods eperm, written enospc
needs $need

choose commands=$commands
open_device
a = create_qp
control = $create
choose fail_command=1 fail_errno=$errno
refused = $create
expect control result=ok
expect refused result=$errno
