badflow 1
# A type 2 window must be invalidated before it is bound again, through whichever QP.
needs mw2
vary between = invalidated, nothing
vary through from = b a, d c
vary api = post_send, wr
when api=wr: needs wr_api

a, b = pair
c, d = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=2
post_bind b api=$api mw=window mr=memory len=128
when between=invalidated: post b api=$api op=local_inv invalidate=window.rkey
settle
again = post_bind $through api=$api mw=window mr=memory offset=256 len=128
settle
when between=invalidated: w = post $from op=write remote=window:0
settle
when between=invalidated: expect again status=success
when between=invalidated: expect w status=success data=w
when between=nothing: expect again status=mw_bind_err
