badflow 1
# A CQ of 2^30 entries passes the check of libmlx5, which then computes with a negative size. Only UBSan shows it.
needs mlx5
create_cq via=ex cqe=2^30
