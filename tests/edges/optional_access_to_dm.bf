badflow 1
# The kernel refuses optional flags for device memory, which libmlx5 passes on.
dm1 = alloc_dm
reg_dm_mr dm1 access=zero_based|relaxed_ordering
