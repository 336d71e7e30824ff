badflow 1
# A send of more than 2 GiB fails.
needs mlx5

a, b = pair
mr = reg_mr
post_recv b
post a sge=mr:0:2^31+7
