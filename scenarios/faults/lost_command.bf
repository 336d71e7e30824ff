badflow 1
# A call whose command the firmware never answers fails in the end, and traffic that needs none goes on.
vary object create = pd alloc_pd, cq create_cq
needs faults

a, b = pair
memory = reg_mr pd=a
r = post_recv b
fault kind=lose_command
made = $create
expect made result!=ok
w = post a sge=memory:0:64
poll a
