badflow 1
# A CQ can still be polled after an XRC SRQ with a completion in it has been destroyed.
needs mlx5, xrc

domain = open_xrcd side=peer
queue = create_cq side=peer
shared = create_srq xrcd=domain cq=queue side=peer
a, b = pair type=xrc srq=shared
post_recv shared len=512
post a len=512
settle poll=no
destroy shared
poll queue
