badflow 1
# A limit that DevX sets on an SRQ of verbs is seen by both, and raises its event.
needs devx, srq, xrc
vary kind = basic, xrc

when kind=basic: s = create_srq
when kind=basic: a, b = pair srq=s
when kind=xrc: domain = open_xrcd
when kind=xrc: s = create_srq xrcd=domain
when kind=xrc: a, b = pair type=xrc srq=s
repeat 3: post_recv s
devx_modify s limit=3
by_verbs = query_srq s
by_devx = devx_query s
post a
settle
expect by_verbs limit=3 if=model
expect by_devx limit=3 if=model
when kind=basic: expect s event=srq_limit_reached if=model
