badflow 1
# RDMA over SRD needs the responder to hold an address handle for the requester.
needs srd
vary op need = read read, write write
vary handle = held, missing
needs $need

a = create_qp type=srd
b = create_qp type=srd side=peer
modify_qp a state=init
modify_qp a state=rtr
modify_qp a state=rts
modify_qp b state=init
modify_qp b state=rtr
modify_qp b state=rts
theirs = reg_mr pd=b
path = create_ah pd=a
when handle=held: create_ah pd=b
w = post a op=$op peer=b ah=path remote=theirs:0
settle
when handle=held: expect w status=success data=w
when handle=missing: expect w status=rem_op_err|success
