badflow 1
# An MR that a window is bound to either refuses to go, or takes the window's access with it.
vary kind need = 1 mw1, 2 mw2
needs $need

a, b = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=$kind
post_bind b mw=window mr=memory len=128
settle
destroy memory
w = post a op=write remote=window:0
settle
expect w status=success|rem_access_err
