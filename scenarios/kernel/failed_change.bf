badflow 1
# A change or a query that the kernel refuses has the kernel's errno, changes nothing, and works the next time.
needs virtual
vary call need statement = reset "" "modify_qp a state=reset", error "" "modify_qp a state=err", \
  query_qp "" "query_qp a", resize_cq resize_cq "resize_cq a cqe=500", \
  rereg_mr rereg_mr "rereg_mr mr access=local_write", modify_srq srq "modify_srq srq limit=1", \
  query_srq srq "query_srq srq"
vary commands errno = methods eagain, no_ioctl efault
needs $need

choose commands=$commands
open_device
when call=modify_srq|query_srq: srq = create_srq
a, b = pair
mr = reg_mr pd=a
repeat 2: r = post_recv b
early = post a
settle poll=no
choose fail_command=1 fail_errno=$errno
refused = $statement
late = post a
settle
when call!=rereg_mr: again = $statement
expect refused result=$errno
when call!=rereg_mr: expect again result=ok
expect early status=success
expect late status=success
expect r status=success completions=2
