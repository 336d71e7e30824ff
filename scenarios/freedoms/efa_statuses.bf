badflow 1
# EFA's statuses for a peer that is not there, or that differs in a feature, have their own names.
needs efa, virtual
vary cause = mismatch, gone
vary cq = plain, ex
when cause=mismatch: needs unsolicited

near = create_cq via=$cq
a = create_qp cq=near
when cause=mismatch: b = create_qp side=peer qp_flags=unsolicited
when cause=gone: b = create_qp side=peer
connect a b
when cause=gone: destroy b
w = post a op=write_imm
settle
when cause=mismatch: expect w status=rem_inv_req_err
when cause=gone: expect w status=rem_inv_rd_req_err
