badflow 1
# A window cannot be bound to an MR that lacks mw_bind.
needs mlx5, mw1

a, b = pair
memory = reg_mr pd=b access=local_write
window = alloc_mw pd=b mw_type=1
post_bind b api=bind_mw mw=window mr=memory len=64 access=remote_write
