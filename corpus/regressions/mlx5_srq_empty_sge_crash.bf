badflow 1
# A byte that travels in the CQE is not copied past an SRQ's SGE of no bytes.
needs mlx5, dc

a, b = pair type=dc
post_recv b len=0
post a len=1
