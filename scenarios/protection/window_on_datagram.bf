badflow 1
# A bind on a datagram QP is refused or fails, and the window grants nothing.
needs mw2, ud, loopback
vary type = rc, ud

domain = alloc_pd
a, b = pair pd=domain
when type=ud: c, d = pair type=ud pd=domain
memory = reg_mr pd=domain
window = alloc_mw pd=domain
when type=rc: post_bind b mw=window mr=memory api=post_send
when type=ud: post_bind d mw=window mr=memory api=post_send
settle
w = post a op=write remote=memory:0:window.rkey
settle
when type=rc: expect w status=success
when type=ud: expect w status=rem_access_err unchanged=yes
