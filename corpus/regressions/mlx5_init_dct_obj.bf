badflow 1
# mlx5dv_init_obj describes a DC target, or refuses to.
needs dc

target = create_qp type=dct
init_obj target
