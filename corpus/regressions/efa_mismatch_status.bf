badflow 1
# A write that only its receiver takes for unsolicited fails with REM_INV_REQ_ERR.
needs unsolicited, efa, virtual

a = create_qp
b = create_qp side=peer qp_flags=unsolicited
connect a b
w = post a op=write_imm
settle
expect w status=rem_inv_req_err
