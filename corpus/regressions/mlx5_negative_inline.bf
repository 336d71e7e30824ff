badflow 1
# A QP with no send SGE and no inline data has an inline size of at least 0.
needs mlx5

create_qp max_send_sge=0 max_inline=0
