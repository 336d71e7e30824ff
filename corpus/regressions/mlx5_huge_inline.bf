badflow 1
# A QP has at least the inline size that it asks for.
needs mlx5

create_qp max_inline=2^32-1
