badflow 1
# An ibv_modify_qp that fails leaves the QP in its state.
needs mlx5, virtual, memcpy

a = create_qp ops=memcpy
choose fail_command=2
modify_qp a state=init
