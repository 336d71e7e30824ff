badflow 1
# Device memory, and an MR on it, are refused unless they lie within bounds and are asked for rightly.
needs dm, mlx5
vary fault call = empty "alloc_dm len=0", large "alloc_dm len=dev.max_dm+1", \
  mask "alloc_dm extra_mask=1", dv_mask "alloc_dm extra_dv_mask=1", type "alloc_dm dm_type=invalid", \
  privileged "alloc_dm dm_type=steering", alignment "alloc_dm log_align=32", \
  not_zero_based "reg_dm_mr chip access=local_write", beyond "reg_dm_mr chip offset=4 len=256", \
  far "reg_dm_mr chip offset=2^32 len=4", rights "reg_dm_mr chip access=zero_based|remote_write", \
  window "reg_dm_mr chip access=zero_based|mw_bind", busy "destroy chip"

chip = alloc_dm dm_type=memic
whole = reg_dm_mr chip
refused = $call
expect whole result=ok
expect refused result=refused
