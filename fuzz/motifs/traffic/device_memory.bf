badflow 1
# Copies and requests that meet in device memory.
weight 2
needs dm
vary size = 64, 100, 256, 4096, 8192
vary start = 0, 4, 8, 56

a, b = pair
d = alloc_dm len=$size side=peer
y = reg_dm_mr d pd=b offset=$start
when maybe=yes: copy_to_dm d offset=$start len=8
post a api=$api op=$one_sided remote=y:0
include pause
copy_from_dm d offset=$start len=8
