badflow 1
# The host's end of a copy of device memory may lie at any address.
needs mlx5, dm
vary copy = copy_to_dm, copy_from_dm

memory = alloc_dm
host = reg_mr
$copy memory bytes=host:1:64
