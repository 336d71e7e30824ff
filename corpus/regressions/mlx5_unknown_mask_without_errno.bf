badflow 1
# ibv_create_qp_ex with an unknown bit in its comp_mask returns NULL, and leaves errno alone.
needs mlx5
create_qp unknown=comp_mask
