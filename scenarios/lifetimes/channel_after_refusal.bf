badflow 1
# A channel is held by a CQ whose destroy the kernel has refused, and not by one that it has refused to create.
needs virtual
vary via = plain, ex

events = create_channel
choose fail_command=1
never = create_cq via=$via channel=events
queue = create_cq via=$via channel=events
choose fail_destroy=1
first = destroy queue
early = destroy events
second = destroy queue
last = destroy events
expect never result=refused
expect first result=refused
expect early result=ebusy
expect second result=ok
expect last result=ok
