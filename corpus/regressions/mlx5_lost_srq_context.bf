badflow 1
# An XRC SRQ has no srq_context.
needs mlx5, xrc
domain = open_xrcd
create_srq xrcd=domain
