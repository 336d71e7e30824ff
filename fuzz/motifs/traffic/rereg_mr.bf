badflow 1
# An MR changes between two requests, and the second may have its old key.
weight 3
needs rereg_mr
vary what change weight = \
	no_rights access=none 1,
	write_rights access=local_write|remote_write 1,
	length len=$len 2,
	range "offset=64 len=64" 2,
	domain pd=a 2
vary is_stale key = no "", yes :y.old_rkey

a, b = pair
y = reg_mr pd=b
post a op=write remote=y:0
settle
rereg_mr y $change
post a api=$api op=$one_sided remote=y:0$key
include pause
