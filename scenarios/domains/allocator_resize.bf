badflow 1
# A CQ keeps its ring when the callback or the kernel refuses a larger one.
needs parent_domain, mlx5, loopback
vary who fail = callback fail_at=3, kernel ""
when who=kernel: needs model

parent = parent_domain allocator=own $fail
queue = create_cq pd=parent cqe=8
a, b = pair cq=queue
w1 = post a op=write
settle poll=no
when who=kernel: choose fail_command=1
larger = resize_cq queue cqe=100
w2 = post a op=write
settle
expect larger result=refused
expect w1 status=success data=w1
expect w2 status=success data=w2
