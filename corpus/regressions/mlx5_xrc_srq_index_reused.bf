badflow 1
# The completion of a destroyed XRC SRQ is not taken for that of the next QP.
needs mlx5, xrc

domain = open_xrcd side=peer
queue = create_cq side=peer
shared = create_srq xrcd=domain cq=queue side=peer
a, b = pair type=xrc srq=shared
post_recv shared len=512
post a len=512
settle poll=no
destroy shared
next = create_qp side=peer max_recv_wr=0
poll queue
