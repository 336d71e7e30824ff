badflow 1
# A window in a parent domain can be bound to an MR of that domain's PD.
needs mlx5

a, b = pair
mr = reg_mr pd=a
parent = parent_domain pd=a
window = alloc_mw pd=parent mw_type=1
post_bind a mw=window mr=mr
