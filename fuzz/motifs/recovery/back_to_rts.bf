badflow 1
# The QP is moved straight back to RTS.
weight 1

a, b = pair
settle
modify_qp a state=rts
include traffic
