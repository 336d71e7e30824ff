badflow 1
# EFA's query of an MR has the errno of a kernel that refuses it, and works the next time.
needs virtual, efa

memory = reg_mr
choose fail_command=1 fail_errno=eio
first = query_efa_mr memory
second = query_efa_mr memory
expect first result=eio
expect second result=ok
