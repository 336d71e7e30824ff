badflow 1
# A CQ that has been polled empty does not notify when it is armed, however it was polled.
needs channel, virtual
vary cq args = plain via=plain, extended via=ex, unlocked "via=ex cq_flags=single_threaded"
vary sub_cqs = 1, 2
when sub_cqs=1: needs efa

choose sub_cqs=$sub_cqs
open_device
events = create_channel
queue = create_cq channel=events $args
a, b = pair cq=queue
repeat 6
  repeat 3: post a op=write
  settle query=no
  arm_cq queue
  step
  early = get_cq_event events
  post a op=write
  settle query=no
  due = get_cq_event events
end
expect early result=eagain
expect due result=ok
