badflow 1
# A refused ibv_resize_cq returns an errno.
needs mlx5

queue = create_cq
resize_cq queue cqe=2^24+1
