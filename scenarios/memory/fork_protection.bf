badflow 1
# A call that cannot protect its memory from forks fails cleanly, and leaves no range protected.
needs model
vary object need call = mr "" reg_mr, mr_ex reg_mr_ex "reg_mr verb=ex", rereg rereg_mr "rereg_mr memory len=64", \
  cq mlx5 create_cq, qp mlx5 "create_qp cq=queue", srq srq create_srq, resize resize_cq "resize_cq queue cqe=200", \
  buffer reg_mr_ex alloc_buf
vary nth = 1, 2
omit nth=2 object!=cq
needs $need
when object=mr_ex|buffer: needs mlx5

memory = reg_mr
when object=qp|resize: queue = create_cq
choose fail_fork=$nth
first = $call
choose fail_fork=0
second = $call
expect first result=refused
when object=rereg: expect first rereg_code=dont_fork_new
expect second result=ok
