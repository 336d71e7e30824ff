badflow 1
# Queues that take no locks refuse, abort, fill and reset as the others do.
needs parent_domain, loopback, wr_api, cq_ex
vary locked = neither, sends, receives
vary type = reliable, ud

single = alloc_td
parent = parent_domain td=single
own = create_cq pd=parent cqe=256
shared = create_cq via=ex cqe=256
when locked=neither: a, b = pair type=$type pd=parent cq=own peer_cq=own max_send_wr=2 max_recv_wr=64
when locked=sends: a, b = pair type=$type pd=parent cq=shared recv_cq=own max_send_wr=2 max_recv_wr=64
when locked=receives: a, b = pair type=$type pd=parent cq=own recv_cq=shared max_send_wr=2 max_recv_wr=64
batch a api=wr finish=abort
  post a
end
post a api=wr sges=a.max_send_sge+1
post a api=post_send sges=a.max_send_sge+1
post_recv a sges=a.max_recv_sge+1
repeat a.max_send_wr: post_recv b
repeat a.max_send_wr: w = post a api=wr
over = post a api=post_send
settle
r = post_recv a
v = post b api=post_send
settle
expect w status=success
expect over result=refused
expect r status=success data=v
