badflow 1
# Remote write or atomic access without local_write cannot be registered.
vary rights access need = write remote_write write, atomic remote_atomic atomic, read remote_read read
needs $need

memory = reg_mr access=$access
when rights!=read: expect memory result=einval
when rights=read: expect memory result=ok
