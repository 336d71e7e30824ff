badflow 1
# A CQ can still be polled after an SRQ for tags with a completion in it has been destroyed.
needs mlx5, tag_matching

queue = create_cq via=ex
shared = create_srq max_tags=4 cq=queue
other = create_srq max_tags=4 cq=queue
a, b = pair srq=shared
post_recv shared len=512
post a len=512
settle poll=no
destroy b
destroy shared
add_tag other
poll queue
