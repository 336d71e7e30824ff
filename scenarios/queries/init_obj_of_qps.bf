badflow 1
# mlx5dv_init_obj works on both ends of each transport.
vary type need = rc rc, uc uc, ud ud, xrc xrc, dc dc
vary end = a, b
needs mlx5, $need

a, b = pair type=$type
q = init_obj $end
expect q result=ok
