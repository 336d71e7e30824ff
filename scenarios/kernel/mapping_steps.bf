badflow 1
# An EFA queue may fail at each of its mappings in turn, under either kind of kernel. Nothing is left.
needs model, efa
vary object create = cq "create_cq channel=events", qp "create_qp cq=queue", ud "create_qp type=ud cq=queue"
vary commands = methods, no_ioctl
when commands=no_ioctl: needs virtual

choose commands=$commands
open_device
events = create_channel
queue = create_cq
repeat 5
  choose fail_mmap=i+1
  $create
end
choose fail_mmap=0
a, b = pair cq=queue
r = post_recv b
w = post a
settle
expect r status=success data=w
