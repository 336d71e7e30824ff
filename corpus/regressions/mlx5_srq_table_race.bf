badflow 1
# Two threads that destroy SRQs change the count of their context's table without its mutex.
needs mlx5, srq

one = create_srq
two = create_srq
parallel
  destroy one
  destroy two
end
