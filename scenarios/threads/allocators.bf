badflow 1
# A parent domain's callbacks serve any thread.
needs parent_domain, mlx5

domain = parent_domain allocator=default
parallel
  x = create_qp pd=domain
  y = create_srq pd=domain
end
expect x result=ok
expect y result=ok
