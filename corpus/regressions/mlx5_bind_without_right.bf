badflow 1
# A window cannot be bound to an MR that no longer has mw_bind, by any of its handles. The attempt stops its QP, which says so.
needs mlx5, mw2, import, model

shared = create_srq side=peer
a, b = pair srq=shared
memory = reg_mr pd=b
rereg_mr memory access=local_write
handle = import_mr memory
window = alloc_mw pd=b mw_type=2
post_bind b mw=window mr=handle len=64 access=remote_write
settle poll=no
