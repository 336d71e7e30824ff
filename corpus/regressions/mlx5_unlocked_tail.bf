badflow 1
# A post reads the tail of its queue without the CQ's lock, under which a poll moves it.
needs mlx5

a, b = pair
post a op=write
settle poll=no
parallel
  poll a
  post a op=write
end
