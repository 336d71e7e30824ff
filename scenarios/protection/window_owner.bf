badflow 1
# A type 2 window serves only the QP that bound it, and a type 1 window any QP of its PD.
vary kind need = 1 mw1, 2 mw2
vary through = a, c
needs $need

a, b = pair
c, d = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=$kind
post_bind b mw=window mr=memory len=128
settle
w = post $through op=write remote=window:0
settle
when kind=1: expect w status=success
when kind=2 through=a: expect w status=success
when kind=2 through=c: expect w status=rem_access_err unchanged=yes
