badflow 1
# When the kernel refuses a creation or a destroy, the callbacks' buffers follow their object.
needs parent_domain, mlx5, model
vary object create = cq create_cq, qp "create_qp cq=queue", srq create_srq, \
  xrc_srq "create_srq xrcd=xrc_domain cq=queue"
vary refused = creation, destroy
when refused=destroy: needs virtual

xrc_domain = open_xrcd
queue = create_cq
parent = parent_domain allocator=own domain_flags=pd_context
when refused=creation: choose fail_command=1
when refused=creation: first = $create pd=parent
made = $create pd=parent
when refused=destroy: choose fail_destroy=1
when refused=destroy: first = destroy made
second = destroy made
last = destroy parent
expect first result=refused
expect second result=ok
expect last result=ok
