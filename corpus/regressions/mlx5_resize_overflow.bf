badflow 1
# A CQ whose ring would take 2^31 bytes is refused without an overflow.
needs mlx5, resize_cq

queue = create_cq cqe_size=64
grown = resize_cq queue cqe=2^24
expect grown result=refused
