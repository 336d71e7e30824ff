badflow 1
# A copy whose offset and length wrap passes the check of the bounds, and reads before the device memory.
needs mlx5, dm, virtual
alloc_dm len=64
chip = alloc_dm len=64
copy_from_dm chip offset=-4 len=4
