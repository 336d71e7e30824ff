badflow 1
# A type 2 window is invalidated only through the QP that bound it.
needs mw2
vary through = b, a
vary api = post_send, wr
when api=wr: needs wr_api

p = alloc_pd
a, b = pair pd=p
memory = reg_mr pd=p
window = alloc_mw pd=p mw_type=2
bind = post_bind b mw=window mr=memory
settle
w = post $through api=$api op=local_inv invalidate=window.rkey
settle
expect bind status=success
when through=b: expect w status=success
when through=a: expect w status=mw_bind_err|loc_prot_err|loc_qp_op_err
