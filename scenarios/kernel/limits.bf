badflow 1
# A queue may be as deep as its context's limit says, and no deeper.
needs model
vary shift = 0, 2, 4
vary queue need = receive "", shared srq
when shift!=0: needs virtual
needs $need

choose queue_shift=$shift short_wqes=yes
open_device
when queue=receive: deepest = create_qp max_recv_wr=dev.max_rq_wr max_recv_sge=1
when queue=receive: deeper = create_qp max_recv_wr=dev.max_rq_wr+1 max_recv_sge=1
when queue=shared: deepest = create_srq max_wr=dev.max_srq_wr max_sge=1
when queue=shared: deeper = create_srq max_wr=dev.max_srq_wr+1 max_sge=1
sends = create_qp max_send_wr=dev.max_qp_wr max_send_sge=1 max_inline=0
expect deepest result=ok
expect deeper result=refused
expect sends result=ok
