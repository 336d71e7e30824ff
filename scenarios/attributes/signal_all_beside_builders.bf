badflow 1
# An extended QP that signals every send does so for its builders too.
needs model, wr_api
vary type = reliable, ud

a, b = pair type=$type sig_all=yes ops=send|send_imm
seen = query_qp a
post_recv b
w = post a api=wr flags=none
settle
expect seen sig_all=yes
expect w status=success
