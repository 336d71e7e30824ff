badflow 1
# A receive whose lkey belongs to another PD fails, unless its payload travels in the CQE.
vary type = reliable, ud
vary len = 1, 32, 33, 200
vary owner = own, foreign
vary scatter = off, default
vary api = post_send, wr
when api=wr: needs wr_api
when scatter=off: needs scatter_to_cqe

a, b = pair type=$type scatter=$scatter
other = alloc_pd side=peer
own = reg_mr pd=b
foreign = reg_mr pd=other
r = post_recv b sge=$owner:0:256
w = post a api=$api len=$len
settle
when owner=own: expect r status=success data=w
when owner=foreign len=33|200: expect r status=loc_prot_err unchanged=yes
when owner=foreign len=1|32 scatter=off: expect r status=loc_prot_err unchanged=yes
when owner=foreign len=1|32 scatter=default: expect r status=loc_prot_err unless=scatter_to_cqe|inline_receive
when owner=foreign len=1|32 scatter=default: expect r status=loc_prot_err|success
when owner=foreign len=33|200 type=reliable: expect w status=rem_op_err if=rc unless=iwarp
