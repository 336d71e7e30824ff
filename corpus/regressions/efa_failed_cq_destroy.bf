badflow 1
# A CQ whose destroy the kernel has failed has its ring unmapped only once.
needs efa, virtual

queue = create_cq
choose fail_destroy=1
destroy queue
destroy queue
