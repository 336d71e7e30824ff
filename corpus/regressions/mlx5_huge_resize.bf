badflow 1
# A CQ with 128-byte entries cannot be resized beyond the device's limit.
needs mlx5, resize_cq

queue = create_cq cqe_size=128
grown = resize_cq queue cqe=2^24
expect grown result=refused
