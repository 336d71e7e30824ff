badflow 1
# An SRD QP that was made for it writes inline data, and one that was not refuses to.
needs inline_write
vary flags = inline_write, none
vary op = write, write_imm
vary len sges = 1 1, 32 1, 31 2
omit flags=none len=32

a, b = pair qp_flags=$flags
post_recv b
w = post a api=wr op=$op flags=signaled|inline len=$len sges=$sges
settle
when flags=inline_write: expect w status=success data=w
when flags=none: expect w result=einval
