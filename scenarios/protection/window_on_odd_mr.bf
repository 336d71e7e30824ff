badflow 1
# ibv_bind_mw takes no MR that is based at zero, and the window can be bound afterwards.
needs mlx5, mw1
vary kind need = zero_based "", device dm
needs $need

a, b = pair
when kind=zero_based: odd = reg_mr pd=b access=local_write|mw_bind|zero_based
when kind=device: held = alloc_dm side=peer
when kind=device: odd = reg_dm_mr held pd=b
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=1
bad = post_bind b mw=window mr=odd
post_bind b mw=window mr=memory
settle
w = post a op=write remote=window:0
settle
expect bad result=refused
expect w status=success data=w
