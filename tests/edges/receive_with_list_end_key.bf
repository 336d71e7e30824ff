badflow 1
# To mlx5 the lkey 0x100 is no bad key, but the end of the list.
a, b = pair
mr1 = alloc_null_mr
post_recv b sge=mr1:0:257:mr1.rkey+0x100
post a
