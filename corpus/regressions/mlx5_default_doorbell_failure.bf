badflow 1
# A CQ fails cleanly if its parent domain leaves the doorbell record to a library that gets no page.
needs mlx5, virtual, parent_domain

parent = parent_domain allocator=default
choose fail_fork=2
create_cq pd=parent
