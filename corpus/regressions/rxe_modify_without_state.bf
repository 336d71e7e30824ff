badflow 1
# A modify that names no state is held to the attributes of the state that the QP is in.
needs rxe

a, b = pair
modify_qp a with=rq_psn
