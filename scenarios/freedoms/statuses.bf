badflow 1
# Each rare status of the device reaches the program under its own name.
needs model
vary status = bad_resp_err, rem_abort_err, loc_qp_op_err, general_err
vary cq = plain, ex
# Broadcom's chips have no code for it.
when status=rem_abort_err: needs cq_ex

choose timeout_status=$status
q = create_cq via=$cq
a, b = pair cq=q peer_state=init timeout=8 retry=0
c, d = pair cq=q
post_recv d
good = post c
lost = post a
settle
expect good status=success
expect lost status=$status
