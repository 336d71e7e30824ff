badflow 1
# A thread domain whose doorbell page cannot be mapped leaves the context's other pages alone.
needs mlx5, virtual, parent_domain

repeat 32: alloc_td
choose fail_mmap=1
alloc_td
create_cq
