badflow 1
# A poll reads the count of the context's table of queues without the mutex under which it changes.
needs mlx5

a, b = pair
other = create_qp
post a op=write
settle poll=no
parallel
  poll a
  destroy other
end
