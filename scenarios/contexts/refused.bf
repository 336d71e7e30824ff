badflow 1
# An opening with bad flags, counts of doorbells or descriptors is refused and leaves nothing.
vary how need outcome call = plain "" ok open_device,
	devx devx ok "open_device open_flags=devx",
	no_flags mlx5 ok "open_device open_flags=none",
	unknown_flag "" refused "open_device open_flags=0x80000000",
	unknown_mask "" refused "open_device open_mask=2^63",
	other_provider !mlx5 refused "open_device open_flags=devx open_mask=0",
	no_uuars mlx5 refused "open_device env_uuars=0",
	too_many_uuars mlx5 refused "open_device env_uuars=2^14",
	negative_fast mlx5 refused "open_device env_fast_uuars=-1",
	all_fast mlx5 refused "open_device env_uuars=8 env_fast_uuars=8",
	one_slow mlx5 ok "open_device env_uuars=8 env_fast_uuars=7",
	import_closed "" refused "import_device descriptor=closed",
	import_folder "" refused "import_device descriptor=folder",
	import_null "" refused "import_device descriptor=null"
needs $need

c = $call
expect c result=$outcome
a, b = pair
r = post_recv b
post a
settle
expect r status=success
