badflow 1
# A creation that fails half-way is undone, and a failure that waits for a destroy still comes.
needs virtual, mlx5
vary object need create = tags tag_matching "create_srq pd=domain cq=queue max_tags=4 max_ops=2^20", \
  buffer tag_matching "create_srq pd=parent cq=queue max_tags=4", \
  signature signature "create_mkey pd=domain mkey_flags=indirect|signature|0x4"
needs $need

domain = alloc_pd
parent = parent_domain pd=domain allocator=own fail_at=3
queue = create_cq via=ex
choose fail_destroy=1
made = $create
first = destroy queue
second = destroy queue
expect made result=refused
expect first result=enomem
expect second result=ok
