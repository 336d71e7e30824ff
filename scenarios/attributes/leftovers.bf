badflow 1
# What the mask of a creating call leaves out has no effect, whatever it holds.
needs model
vary type = reliable, ud, uc, xrc, dc
vary via = ex, dv
vary api = post_send, wr
omit type=dc via=ex
omit type=dc api=post_send
when type=ud via=dv: needs mlx5

near = create_cq via=$via leftovers=yes
when type!=xrc: a, b = pair type=$type via=$via cq=near leftovers=yes
when type=xrc: a = create_qp type=xrc via=$via cq=near leftovers=yes
when type=xrc: b = create_qp type=xrc_recv side=peer
when type=xrc: connect a b
r = post_recv b
w = post a api=$api
settle
expect w status=success
expect r status=success data=w
