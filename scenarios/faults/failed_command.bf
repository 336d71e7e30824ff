badflow 1
# Whichever command of the firmware fails in making, changing or destroying objects, a pair that stands by carries its traffic.
vary nth = 1..20
needs faults

domain = alloc_pd
queue = create_cq
spare = create_qp pd=domain cq=queue
a, b = pair
own = reg_mr pd=a
r = post_recv b
fault kind=fail_command nth=$nth
alloc_pd
create_cq
create_qp pd=domain cq=queue
reg_mr pd=domain
modify_qp spare state=init
destroy spare
w = post a sge=own:0:64
settle query=no
expect w status=success
expect r status=success data=w
