badflow 1
# An XRC target has no PD, so whatever that member holds is not looked at.
needs mlx5, xrc, virtual

create_qp type=xrc_recv leftovers=yes
