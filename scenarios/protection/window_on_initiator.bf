badflow 1
# An XRC or DC initiator binds and invalidates a window, and its next request is whole.
needs mlx5, mw2, model
vary way type api = xrc xrc post_send, xrc_wr xrc wr, dc dc wr

a, b = pair type=$type
memory = reg_mr pd=a
window = alloc_mw pd=a
bound = post_bind a api=$api mw=window mr=memory len=128
post a api=$api op=write
gone = post a api=$api op=local_inv invalidate=window.rkey
w = post a api=$api op=write
settle
expect bound status=success opcode=bind_mw
expect gone status=success opcode=local_inv
expect w status=success data=w
