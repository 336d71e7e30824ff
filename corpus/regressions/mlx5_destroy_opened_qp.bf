badflow 1
# ibv_destroy_qp on a handle from ibv_open_qp crashes.
needs mlx5, xrc
target = create_qp type=xrc_recv
open_qp target
