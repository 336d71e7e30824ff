badflow 1
# QPs and CQs in parent and thread domains carry traffic as others do.
needs parent_domain, loopback
vary thread args = shared "", own "td=single"
vary api = post_send, wr

single = alloc_td
parent = parent_domain $args
queue = create_cq pd=parent
a, b = pair pd=parent cq=queue
r = post_recv b
w = post a api=$api len=20 flags=signaled|inline
settle
expect r status=success data=w
