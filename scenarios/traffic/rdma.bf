badflow 1
# Reads and writes move their bytes and complete with their own opcode, on every transport that has them.
vary type = reliable, uc, xrc, dc
vary api = post_send, wr
vary op need opcode = write write write, write_imm write write, read read read
vary len = 1, 1000
omit type=dc api=post_send
omit type=uc op=read
needs $need
when op=write_imm: needs immediate
when api=wr: needs wr_api
when api=post_send: needs !efa
when type=reliable api=wr op=read len=1000: mirrors test_qp_ex_srd_rdma_read
when type=reliable api=wr op=write len=1000: mirrors test_qp_ex_srd_rdma_write
when type=reliable api=wr op=write_imm len=1000: mirrors test_qp_ex_srd_rdma_write_with_imm

a, b = pair type=$type
r = post_recv b
w = post a api=$api op=$op len=$len imm=0x01020304
settle
expect w status=success data=w
expect w opcode=$opcode
when op=write_imm: expect r opcode=recv_write_imm imm=0x01020304 unchanged=yes
when op!=write_imm: expect r completions=0
