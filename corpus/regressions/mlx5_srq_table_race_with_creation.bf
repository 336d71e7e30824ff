badflow 1
# A thread that destroys an SRQ reads the count that another's creation raises, without their mutex.
needs mlx5, srq

old = create_srq
parallel
  create_srq
  destroy old
end
