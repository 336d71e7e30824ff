badflow 1
# A connection with ECE options.
needs ece
vary options = 0x10000001, 0x10000003

a, b = pair state=init
set_ece a ece=$options
modify_qp a state=rtr
query_ece a
modify_qp a state=rts
query_qp_data_in_order a
include traffic
