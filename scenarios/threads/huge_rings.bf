badflow 1
# Threads may create and destroy rings that share huge pages.
needs mlx5, virtual
vary calls first second = create create_cq create_cq, destroy "destroy old" "destroy older", \
  create_first create_cq "destroy old", destroy_first "destroy old" create_cq, \
  new_pages "create_cq cqe=32767" "create_cq cqe=32767"
vary schedule = 0..5
omit calls!=new_pages schedule!=0

open_device env_cq_pages=huge
old = create_cq
older = create_cq
parallel schedule=$schedule switches=$schedule
  x = $first
  y = $second
end
expect x result=ok
expect y result=ok
