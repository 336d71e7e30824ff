badflow 1
# The event of a limit that DevX has set on an XRC SRQ leads to that SRQ.
needs mlx5, xrc, devx

domain = open_xrcd
shared = create_srq xrcd=domain
a, b = pair srq=shared type=xrc
devx_modify shared limit=1
post_recv shared
post a
