badflow 1
# An XRC SRQ has no srq_context.
needs mlx5, xrc
domain = open_xrcd
shared = create_srq xrcd=domain
query_srq shared
