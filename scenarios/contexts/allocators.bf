badflow 1
# Queues live in the buffers of a context's allocators and give them all back, also if one is refused.
needs mlx5
vary refused = 0, 1, 2, 5
vary type outcome = 1 ok, 0 refused, 2 refused
omit type!=1 refused!=0

c = open_device
set = set_context_attr c attr_type=$type refused_buffer=$refused
expect set result=$outcome
create_cq
create_srq
q = create_cq cqe=16
resize_cq q cqe=200
create_qp cq=q
a, b = pair
r = post_recv b
w = post a
settle
expect r data=w
