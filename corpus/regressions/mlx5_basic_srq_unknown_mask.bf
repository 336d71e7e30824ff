badflow 1
# ibv_create_srq_ex refuses a bit of comp_mask that it does not know.
needs mlx5
create_srq unknown=comp_mask
