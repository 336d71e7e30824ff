badflow 1
# An SRD QP that is created with several options has each of them.
needs virtual, efa, hints, inline_write, unsolicited
vary options flags args = received "hints|inline_write" "hints=1 flags=inline", \
  gathered "hints|unsolicited" "hints=1 flags=none", plain "inline_write|unsolicited" flags=inline, \
  all "hints|inline_write|unsolicited" "hints=1 flags=inline"
vary commands = methods, written

choose commands=$commands
open_device
thread = alloc_td
parent = parent_domain td=thread
far = create_cq readers=byte_len|imm|qp_num|src_qp|sl|slid|sgid|unsolicited side=peer
a, b = pair pd=parent peer_cq=far sig_all=yes qp_flags=$flags ops=send|send_imm|write|write_imm|read
seen = query_qp a
r = post_recv b
sent = post a api=wr op=send_imm flags=inline len=20
settle
when options=received: post_recv b
w = post a api=wr op=write_imm len=24 $args
settle
expect seen sig_all=yes
expect r status=success data=sent
expect w status=success data=w
