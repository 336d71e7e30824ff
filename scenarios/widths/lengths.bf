badflow 1
# A length of more than 16 bits comes back whole in its completion, by each way to poll.
vary op need = send rc, write_imm write, read read
vary way api via = plain post_send plain, mixed wr plain, extended wr ex
needs $need
when op=write_imm: needs immediate
when way=plain: needs !efa
when way!=plain: needs wr_api, cq_ex

near = create_cq via=$via
far = create_cq via=$via side=peer
a, b = pair cq=near peer_cq=far
when op=send: r = post_recv b len=0x1a5c3
when op=write_imm: r = post_recv b
w = post a api=$api op=$op len=0x1a5c3
settle
expect w status=success
when op!=read: expect r byte_len=0x1a5c3
