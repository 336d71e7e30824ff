badflow 1
# A PD that could not be freed still serves memcpy.
needs mlx5, memcpy

pd = alloc_pd
a, b = pair pd=pd
destroy pd
post_memcpy a
