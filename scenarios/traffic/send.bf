badflow 1
# Sends of every kind arrive with their data, length and immediate, on every transport.
vary type = reliable, uc, ud, xrc, dc
vary api = post_send, wr
vary op need = send "", send_imm immediate
vary len = 0, 1, 1000
omit type=dc api=post_send
needs $need
when api=wr: needs wr_api
when type=reliable api=wr op=send_imm len=1000: mirrors test_qp_ex_srd_send_imm
when type=reliable api=post_send op=send len=1000: mirrors test_qp_ex_srd_old_send
when type=reliable api=post_send op=send_imm len=1000: mirrors test_qp_ex_srd_old_send_imm
when type=reliable api=wr op=send len=0: mirrors test_qp_ex_srd_zero_size

a, b = pair type=$type
repeat 3
  r = post_recv b len=1040
  w = post a api=$api op=$op len=$len imm=0x01020304
  settle
end
expect w status=success opcode=send
expect r status=success opcode=recv data=w
when type!=ud: expect r byte_len=$len
when type=ud: expect r byte_len=$len+40
when op=send_imm: expect r wc_flags=with_imm imm=0x01020304
