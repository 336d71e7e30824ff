badflow 1
# A window is of type 1 or 2, and ibv_bind_mw binds only the first.
needs mw1, mw2
vary type = 0, 1, 2, 3

a, b = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=$type
when type=1|2: bind = post_bind b api=bind_mw mw=window mr=memory
settle
when type=0|3: expect window result=refused
when type=1: expect bind status=success
when type=2: expect bind result=einval
