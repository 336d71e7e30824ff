badflow 1
# A Q_Key that the mask leaves out changes nothing, not even for a send that asks for the QP's own.
needs virtual, ud, !efa

a, b = pair type=ud
modify_qp a state=rts qkey=0x2222
r = post_recv b
w = post a qkey=0x80000000
settle
expect r data=w
