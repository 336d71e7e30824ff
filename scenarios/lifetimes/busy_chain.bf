badflow 1
# Refused destroys along a chain of objects leave every link whole: traffic flows, and each goes in its turn.
needs virtual, parent_domain, channel
vary type = reliable, ud
vary allocator = none, own
when allocator=own: needs mlx5

plain = alloc_pd
thread = alloc_td
parent = parent_domain pd=plain td=thread allocator=$allocator
events = create_channel
queue = create_cq pd=parent channel=events
a = create_qp type=$type pd=parent cq=queue
b = create_qp type=$type side=peer
connect a b
repeat 2
  choose fail_destroy=1
  busy_qp = destroy a
  busy_cq = destroy queue
  busy_channel = destroy events
  busy_parent = destroy parent
  busy_thread = destroy thread
  busy_plain = destroy plain
end
arm_cq queue
r = post_recv b
w = post a
got = get_cq_event events
settle
free_qp = destroy a
held_channel = destroy events
held_parent = destroy parent
held_thread = destroy thread
free_cq = destroy queue
free_channel = destroy events
expect busy_qp result=refused
expect busy_cq result=ebusy
expect busy_channel result=ebusy
expect busy_parent result=ebusy
expect busy_thread result=ebusy
expect busy_plain result=ebusy
expect got result=ok
expect r status=success data=w
expect free_qp result=ok
expect held_channel result=ebusy
expect held_parent result=ebusy
expect held_thread result=ebusy
expect free_cq result=ok
expect free_channel result=ok
