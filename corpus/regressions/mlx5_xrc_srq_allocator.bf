badflow 1
# An XRC SRQ gives its memory back to the allocator of its parent domain.
needs mlx5, xrc, parent_domain

domain = open_xrcd
parent = parent_domain allocator=own
shared = create_srq xrcd=domain pd=parent
destroy shared
