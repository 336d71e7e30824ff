badflow 1
# Each step up to RTS may be refused by the kernel once. The QP stays as it was, and works in the end.
needs virtual
vary type need = reliable "", uc uc, ud ud
vary commands = methods, no_ioctl
needs $need

choose commands=$commands fail_errno=etimedout
open_device
a = create_qp type=$type
b = create_qp type=$type side=peer
choose fail_command=1
first = modify_qp a state=init
early = query_qp a
modify_qp a state=init
choose fail_command=1
second = modify_qp a state=rtr peer=b
modify_qp a state=rtr peer=b
choose fail_command=1
third = modify_qp a state=rts
late = query_qp a
connect a b
r = post_recv b
post a
settle
expect first result=etimedout
expect second result=etimedout
expect third result=etimedout
expect early state=reset
expect late state=rtr
expect r status=success
