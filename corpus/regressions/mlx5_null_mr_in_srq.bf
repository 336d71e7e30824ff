badflow 1
# A small message for a null MR in an SRQ's receive is copied to the SGE's address all the same.
needs mlx5, null_mr, scatter_to_cqe
shared = create_srq side=peer
a, b = pair srq=shared
null = alloc_null_mr pd=b
post_recv shared sge=null:0:8
post a len=8
