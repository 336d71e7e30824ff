badflow 1
# The device writes local memory only with local_write, and reads it with no right at all.
vary api = post_send, wr
vary use need = send "", receive "", write write, read read, fetch_add atomic
vary access = none, local_write
vary scatter = off, default
needs $need
when api=wr: needs wr_api
when api=post_send use=write|read: needs !efa
when scatter=off: needs scatter_to_cqe

a, b = pair scatter=$scatter
mine = reg_mr pd=a access=$access
when use=send: post_recv b len=200
when use=send|write|read: w = post a api=$api op=$use sge=mine:0:200
when use=fetch_add: w = post a api=$api op=fetch_add sge=mine:0:8
when use=receive: w = post_recv a sge=mine:0:200
when use=receive: post b api=$api len=200
settle
when access=local_write: expect w status=success
when access=none use=send|write: expect w status=success
when access=none use!=send|write: expect w status=loc_prot_err unchanged=yes
