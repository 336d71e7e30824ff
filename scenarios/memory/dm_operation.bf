badflow 1
# An operation's address lies where the device says in its page, whatever page that is.
needs dm, mlx5, virtual
vary page = 1, 0x1234

choose dm_start=3 next_number=$page
chip = alloc_dm len=64
mapped = map_dm_op chip
copy_to_dm chip
expect mapped result=ok offset=192
