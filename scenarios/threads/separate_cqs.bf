badflow 1
# QPs that share no CQ may be destroyed at once, though they share the table of QP numbers.
needs virtual
vary cqe_version = 1, 0
when cqe_version=0: needs mlx5

when cqe_version=0: choose cqe_version_0=yes
when cqe_version=0: open_device
a = create_qp
b = create_qp
kept = create_qp
parallel
  x = destroy a
  y = destroy b
end
expect x result=ok
expect y result=ok
