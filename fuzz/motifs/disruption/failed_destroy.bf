badflow 1
# The kernel refuses to destroy a QP, which goes on working.
weight 2
needs virtual
vary victim = a, b
vary errno = enomem, ebusy, eio

a, b = pair
choose fail_destroy=1 fail_errno=$errno
destroy $victim
include message
