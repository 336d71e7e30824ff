badflow 1
# A type 2 window is invalidated only through the QP that bound it.
needs rxe

p = alloc_pd
a, b = pair pd=p
mr = reg_mr pd=p
window = alloc_mw pd=p mw_type=2
post_bind b mw=window mr=mr
settle
post a op=local_inv invalidate=window.rkey
