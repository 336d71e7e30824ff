badflow 1
# The SRQs of XRC and of tag matching take exactly the depth that they report.
vary kind need = xrc xrc, tags tag_matching
needs $need
vary depth = 1, 4, 15
vary fill = limit, over

when kind=xrc: domain = open_xrcd
when kind=xrc: shared = create_srq xrcd=domain max_wr=$depth
when kind=tags: shared = create_srq max_tags=4 max_wr=$depth
repeat shared.max_wr: r = post_recv shared
when fill=over: over = post_recv shared
expect r result=ok
when fill=over: expect over result=enomem
