badflow 1
# A request whose lkey belongs to another PD fails locally, and what follows it is flushed.
vary api = post_send, wr
vary op need len = send "" 64, send_imm immediate 64, write write 64, read read 64, small_read read 16, \
  cmp_swap atomic 8, fetch_add atomic 8
vary owner = own, foreign
vary scatter = off, default
needs $need
when api=wr: needs wr_api
when api=post_send op!=send|send_imm: needs !efa
when scatter=off: needs scatter_to_cqe

a, b = pair scatter=$scatter
other = alloc_pd
own = reg_mr pd=a
foreign = reg_mr pd=other
repeat 2: post_recv b
when op!=small_read: w1 = post a api=$api op=$op sge=$owner:0:$len
when op=small_read: w1 = post a api=$api op=read sge=$owner:0:$len
w2 = post a api=$api
settle
when owner=own: expect w1 status=success
when owner=own: expect w2 status=success
when owner=foreign: expect w1 status=loc_prot_err
when owner=foreign: expect w2 status=wr_flush_err if=rc
when owner=foreign: expect a state=err if=rc
expect_bytes foreign:0:4096 unchanged=yes
