badflow 1
# A CQ whose bytes would not fit 31 or 32 bits is refused, and one that was to grow so works on.
needs mlx5
vary call = create, resize
vary size = 64, 128
vary cqe = 63, 2^23, 2^24, 2^25, 2^30
omit size=64 cqe=2^23

when call=create: tried = create_cq cqe=$cqe cqe_size=$size
queue = create_cq cqe=15 cqe_size=$size
a, b = pair cq=queue
when call=resize: tried = resize_cq queue cqe=$cqe
w = post a op=write
settle
when cqe=63: expect tried result=ok
when cqe!=63: expect tried result=refused
expect w status=success
