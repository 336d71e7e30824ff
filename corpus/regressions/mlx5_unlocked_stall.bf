badflow 1
# Polls that stall keep their state in the CQ, outside its lock.
needs mlx5

open_device env_stall=yes
queue = create_cq
parallel
  poll queue
  poll queue
end
