badflow 1
# A write with immediate data to a QP that needs no receive for it.
weight 2
needs unsolicited

q = create_cq via=dv readers=byte_len|imm|qp_num|unsolicited
a, b = pair qp_flags=unsolicited peer_cq=q
when maybe=yes: post_recv b
post a op=write_imm len=$len
include message
