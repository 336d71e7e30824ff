badflow 1
# All of the device's memory can be had, and mapped for an operation, and had again once it is free.
needs dm, mlx5, model

first = alloc_dm len=dev.max_dm
mapped = map_dm_op first dm_op=1
unknown = map_dm_op first dm_op=200
more = alloc_dm len=64
destroy first
second = alloc_dm len=dev.max_dm
expect mapped result=ok
expect unknown result=refused
expect more result=refused
expect second result=ok
