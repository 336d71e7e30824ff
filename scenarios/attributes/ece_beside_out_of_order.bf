badflow 1
# A QP keeps its ECE options when it also takes data out of order, and signals every send.
needs virtual, ece, reg_mr_ex

a, b = pair qp_flags=out_of_order sig_all=yes state=init peer_state=init
set_ece a ece=0x10000001
modify_qp a state=rtr peer=b
modify_qp a state=rts
modify_qp b state=rtr peer=a
agreed = query_ece a
r = post_recv b
w = post a flags=none
settle
expect agreed result=ok
expect r status=success data=w
expect w status=success
