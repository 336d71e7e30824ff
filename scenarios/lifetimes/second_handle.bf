badflow 1
# An XRC target can be opened again in its own domain, and outlives that second handle.
needs xrc, loopback
vary opened qp domain = target b own, initiator a own, foreign b other

own = open_xrcd
other = open_xrcd
shared = create_srq xrcd=own
a, b = pair type=xrc srq=shared
handle = open_qp $qp xrcd=$domain
post_recv b
w = post a
settle
when opened=target: expect handle result=ok qp_num=b.qp_num state=rts
when opened!=target: expect handle result=refused
expect w status=success
