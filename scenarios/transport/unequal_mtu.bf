badflow 1
# Ends with different path MTUs exchange what fits one packet of both, and longer requests do no harm.
needs rc, !iwarp
vary larger mine theirs = sender 1024 512, receiver 512 1024
vary op = send, write_imm
vary len = 512, 8192

a = create_qp
b = create_qp side=peer
modify_qp a state=init
modify_qp b state=init
modify_qp a state=rtr peer=b mtu=$mine
modify_qp b state=rtr peer=a mtu=$theirs
modify_qp a state=rts
modify_qp b state=rts
far = reg_mr pd=b len=8256
r = post_recv b sge=far:0:8192
w = post a op=$op len=$len
settle
when len=512: expect w status=success
when len=512: expect r status=success
expect_bytes far:8192:64 unchanged=yes
