badflow 1
# A request with a bad key at each end fails by one of them, and moves no byte.
needs rc, !iwarp
vary op need len = write write 64, read read 64, cmp_swap atomic 8
vary bad lkey rkey = none near.lkey far.rkey, local gone.lkey far.rkey, both gone.lkey gone.rkey
needs $need

a, b = pair scatter=off
near = reg_mr pd=a
far = reg_mr pd=b
gone = reg_mr pd=b
destroy gone
w = post a op=$op sge=near:0:$len:$lkey remote=far:0:$rkey
settle
when bad=none: expect w status=success data=w
when bad=local: expect w status=loc_prot_err
when bad=both: expect w status=loc_prot_err|rem_access_err
when bad!=none: expect_bytes near:0:64 unchanged=yes
when bad=both: expect_bytes far:0:64 unchanged=yes
