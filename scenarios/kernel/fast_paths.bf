badflow 1
# Each kind of traffic works round its rings, whichever fast paths the kernel grants to libhns or libbnxt_re.
needs virtual, roce, !mlx5
vary kernel choice = all lacks=none, direct direct_wqes=yes, no_records lacks=records, no_push lacks=push|pacing, \
  few_sges lacks=extra_sges, in_wqe lacks=cqe_inline, in_memory lacks=cqe_inline|rq_inline, \
  fixed lacks=variable_wqe, rounded lacks=exact_depths|toggle_pages, oldest lacks=variable_wqe|exact_depths|push
vary type = rc, ud
vary shape args = short "len=8", list "len=200 sges=4", inline "len=a.max_inline/2+8 flags=signaled|inline"
needs $type

choose $choice
open_device
events = create_channel
queue = create_cq channel=events cqe=100
a, b = pair type=$type cq=queue max_send_sge=4 max_recv_sge=4 max_inline=64
repeat 30
  repeat 9
    r = post_recv b len=300 sges=3
    w = post a api=post_send $args
  end
  settle
end
arm_cq queue
post_recv b
post a api=post_send
settle poll=no
got = get_cq_event events
expect w status=success
expect r status=success data=w
expect got result=ok
