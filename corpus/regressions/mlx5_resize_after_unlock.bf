badflow 1
# A resize clears the pointer to the new ring after it has let another resize set it.
needs mlx5

queue = create_cq cqe=7
parallel
  resize_cq queue cqe=100
  resize_cq queue cqe=200
end
