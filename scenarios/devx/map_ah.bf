badflow 1
# An address is mapped to a QP once, outlives that QP, and takes the mapping with it.
needs devx, ud
vary failure choice = none eager=no, command fail_command=1, allocation fail_alloc=1

a, b = pair type=ud
c = create_qp type=ud
h = create_ah pd=a grh=yes
choose $choice
map_ah h devx_queue=c
choose fail_command=0 fail_alloc=0
first = map_ah h devx_queue=c
destroy c
second = map_ah h devx_queue=a
post_recv b
w = post a ah=h
settle
expect second result=ok if=model
expect first result=ok if=model
expect w status=success
