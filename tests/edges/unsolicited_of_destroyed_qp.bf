badflow 1
# An unsolicited write's completion may outlive its QP, also when another has got that number.
vary next = idle, written

queue = create_cq via=plain
a, b = pair recv_cq=queue qp_flags=unsolicited
post b op=write_imm
poll b
destroy a
choose reuse_qpn=yes
when next=idle: c, d = pair
when next=written: c, d = pair recv_cq=queue qp_flags=unsolicited
when next=written: post d op=write_imm len=8
