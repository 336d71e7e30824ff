badflow 1
# Writes of both kinds, and then a flush.
needs flush
vary level = range, mr
vary start = 0, 4, 8, 4088

a, b = pair access=remote_write|flush_global
y = reg_mr pd=b access=local_write|remote_write|flush_global
post a api=wr op=write len=$len remote=y:0
post_atomic_write a remote=y:$start
post_flush a remote=y:0 len=$len level=$level
include pause
