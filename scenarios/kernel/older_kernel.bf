badflow 1
# Objects, events and traffic are the same by whichever way the kernel takes commands.
needs virtual
vary commands = wrapped, written, no_ioctl
vary flow need = plain "", extended wr_api, srq srq, xrc xrc, datagram ud, window mw2
needs $need

choose commands=$commands distinct_rkeys=yes
open_device
events = create_channel
when flow=extended: queue = create_cq channel=events via=ex vector=1 cqe=100
when flow!=extended: queue = create_cq channel=events via=plain vector=1 cqe=100
when flow=srq: srq = create_srq max_wr=20 max_sge=3
when flow=plain|window: a, b = pair cq=queue via=plain max_send_wr=20 max_recv_wr=50 max_send_sge=1 sig_all=yes
when flow=extended: a, b = pair cq=queue via=ex max_send_wr=50 max_recv_wr=20 max_recv_sge=1
when flow=srq: a, b = pair cq=queue srq=srq
when flow=xrc: a, b = pair cq=queue type=xrc
when flow=datagram: a, b = pair cq=queue type=ud
arm_cq queue
when flow=srq: r = post_recv srq
when flow!=srq: r = post_recv b
w = post a
event = get_cq_event events
when flow=window: mr = reg_mr pd=b
when flow=window: mw = alloc_mw pd=b
when flow=window: post_bind b mw=mw mr=mr
when flow=plain: post a op=read
settle
when flow=window: post a op=write remote=mw:4090
when flow=srq: modify_qp b state=err
busy = destroy queue
settle
expect w status=success
expect r status=success
expect event result=ok
expect busy result=ebusy
