badflow 1
# Queues whose memory comes from a parent domain's callbacks carry traffic, and give all of it back.
needs parent_domain, mlx5, loopback
vary allocator = own, default, alternate
vary shape need args = rc rc "", ud ud type=ud, srq srq srq=shared, xrc xrc type=xrc, dc dc type=dc, \
  deep rc "max_send_wr=512 max_recv_sge=8"
omit allocator=default shape!=rc|srq
needs $need

thread = alloc_td
when allocator=own: parent = parent_domain td=thread allocator=own domain_flags=pd_context
when allocator!=own: parent = parent_domain allocator=$allocator
queue = create_cq pd=parent cqe=8
when shape=srq: shared = create_srq pd=parent
a, b = pair pd=parent cq=queue $args
when shape=srq: r = post_recv shared
when shape!=srq: r = post_recv b
w = post a
settle poll=no
larger = resize_cq queue cqe=100
settle
expect larger result=ok
expect r status=success data=w
