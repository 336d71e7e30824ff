badflow 1
# An EFA completion has all of an unknown sender's GID, and all of its handle's number once there is one.
needs efa, model
vary poll how = plain via=plain, extended "readers=byte_len|imm|src_qp|slid|sgid"
vary type = srd, ud

choose next_number=0xa5c3
far = create_cq $how side=peer
a = create_qp type=$type
b = create_qp type=$type cq=far side=peer
modify_qp a state=init
modify_qp b state=init
modify_qp a state=rtr
modify_qp b state=rtr
modify_qp a state=rts
there = create_ah pd=a
stranger = post_recv b
post a peer=b ah=there op=send_imm
settle
back = create_ah pd=b
known = query_ah back
r = post_recv b
post a peer=b ah=there
settle
expect stranger status=success slid=0xffff
when poll=extended: expect stranger sgid=there.sgid
expect r status=success slid=known.ahn
