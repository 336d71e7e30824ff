badflow 1
# A receive into an MR that has since been deregistered fails and writes nothing.
vary queue = b, shared
vary len = 16, 200
vary scatter = off, default
when queue=shared: needs srq
when scatter=off: needs scatter_to_cqe

when queue=b: a, b = pair scatter=$scatter
when queue=shared: shared = create_srq side=peer
when queue=shared: a, b = pair srq=shared scatter=$scatter
buffer = reg_mr pd=b
mine = reg_mr pd=a
r = post_recv $queue sge=buffer:0:256
destroy buffer
w = post a sge=mine:0:$len
settle
when len=200: expect r status=loc_prot_err unchanged=yes
when len=16: expect r status=loc_prot_err|success
