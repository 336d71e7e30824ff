badflow 1
# An SRQ's receives are checked against the SRQ's PD, not against the PD of the QP that consumes them.
needs srq
vary owner = srq_pd, b
vary api = post_send, wr
when api=wr: needs wr_api

srq_pd = alloc_pd side=peer
shared = create_srq pd=srq_pd
a, b = pair srq=shared
buffer = reg_mr pd=$owner
r = post_recv shared sge=buffer:0:256
w = post a api=$api len=200
settle
when owner=srq_pd: expect r status=success data=w
when owner=b: expect r status=loc_prot_err unchanged=yes
