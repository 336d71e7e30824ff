badflow 1
# A context whose device has gone is told so; it can make and change nothing, and destroys, posts and polls stay harmless.
vary how = unbind, die
vary objects = plain, many
needs faults, mlx5

queue = create_cq
a, b = pair cq=queue
memory = reg_mr pd=b
own = reg_mr pd=a
when objects=many: channel = create_channel
when objects=many: notified = create_cq channel=channel
when objects=many: shared = create_srq
when objects=many: c, d = pair srq=shared cq=notified
when objects=many: post_recv shared
when objects=many: arm_cq notified
when objects=many: window = alloc_mw pd=b mw_type=2
when objects=many: key = create_mkey
when objects=many: e, f = pair type=ud
when objects=many: g, h = pair type=dc
when objects=many: paged = reg_mr access=local_write|on_demand
when objects=many: inside = alloc_dm len=64
post a op=write remote=memory:0
post a
fault kind=$how
post_recv b sge=memory:0:64
post a sge=own:0:64
poll queue
created = create_cq
expect created result=eio
changed = modify_qp a state=err
expect changed result=eio
destroyed = destroy memory
expect destroyed result=ok|eio
