badflow 1
# An XRC SRQ points to its PD.
needs mlx5, xrc
domain = open_xrcd
create_srq xrcd=domain
