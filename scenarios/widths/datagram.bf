badflow 1
# Every bit of a datagram's QP number, Q_Key, handle and immediate arrives, by each way to post and poll.
needs model
vary type = ud, srd, dc
vary way api via = plain post_send via=plain, extended wr "readers=byte_len|imm|qp_num|src_qp|slid"
vary bits number qkey imm = odd 0xa5c3f1 0x5ac3a591 0xa5c3f196, even 0x5a3c0e 0x253c5a6e 0x5a3c0e69
omit type=dc way=plain

choose next_number=$number
queue = create_cq $via
a, b = pair type=$type cq=queue peer_cq=queue qkey=$qkey
when type!=dc: query_qp a mask=qkey
r = post_recv b
w = post a api=$api op=send_imm imm=$imm
settle
expect r status=success imm=$imm data=w
