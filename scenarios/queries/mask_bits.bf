badflow 1
# A query refuses bits of its mask or flags that have no meaning, low or high.
needs model
vary query need = query_device_ex "", query_gid_ex "", query_gid_table "", query_rt_values timestamp, \
  get_max_sq_depth "efa, hints", get_max_rq_depth "efa, hints"
needs $need

repeat 15: low = $query query_mask=i+2
repeat 8: middle = $query query_mask=i*2^16+2^16
top = $query query_mask=2^31
all = $query query_mask=2^32-1
expect low result=refused
expect middle result=refused
expect top result=refused
expect all result=refused
