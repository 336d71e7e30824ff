badflow 1
# An rkey from another PD than the responder's gives a remote access error and moves no byte.
needs !iwarp
vary api = post_send, wr
vary op need len = write write 64, write_imm write 64, read read 64, cmp_swap atomic 8, fetch_add atomic 8
vary owner = own, foreign
vary type = reliable, xrc, dc
omit type=dc api=post_send
needs $need
when api=wr: needs wr_api
when api=post_send: needs !efa

a, b = pair type=$type
other = alloc_pd side=peer
own = reg_mr pd=b
foreign = reg_mr pd=other
when op=write_imm: post_recv b
w = post a api=$api op=$op len=$len remote=$owner:0
settle
when owner=own: expect w status=success data=w
when owner=foreign: expect w status=rem_access_err unchanged=yes
expect_bytes foreign:0:4096 unchanged=yes
