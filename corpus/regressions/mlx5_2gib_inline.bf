badflow 1
# An inline send of 2 GiB is refused.
needs mlx5, virtual

a, b = pair
big = reg_mr pd=a len=2^31
post a api=post_send sge=big:0:2^31 flags=signaled|inline
