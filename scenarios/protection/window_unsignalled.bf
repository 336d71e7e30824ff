badflow 1
# An unsignalled bind or invalidation takes effect in silence, and completes only if it fails.
needs mw2
vary request = bind, local_inv
vary fault = none, forbidden
vary api = post_send, wr
when api=wr: needs wr_api

p = alloc_pd
a, b = pair pd=p
memory = reg_mr pd=p
window = alloc_mw pd=p mw_type=2
when request=bind fault=forbidden: closed = reg_mr pd=p access=mw_bind
when request=bind fault=none: quiet = post_bind b api=$api mw=window mr=memory flags=none
when request=bind fault=forbidden: quiet = post_bind b api=$api mw=window mr=closed access=remote_write flags=none
when request=local_inv: post_bind b mw=window mr=memory
when request=local_inv: settle
when request=local_inv fault=none: quiet = post b api=$api op=local_inv invalidate=window.rkey flags=none
when request=local_inv fault=forbidden: quiet = post a api=$api op=local_inv invalidate=window.rkey flags=none
when fault=none: post b op=write
settle
when fault=none: w = post a op=write remote=window:0
settle
when fault=none: expect quiet completions=0
when fault=none request=bind: expect w status=success data=w
when fault=none request=local_inv: expect w status=rem_access_err unchanged=yes
when fault=forbidden: expect quiet status=mw_bind_err|loc_prot_err|loc_qp_op_err
