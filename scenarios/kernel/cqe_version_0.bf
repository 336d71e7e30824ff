badflow 1
# Where CQEs name queues by number, every transport completes, fails and is cleaned up as usual.
needs virtual, mlx5
vary type = rc, uc, ud, xrc, dc
vary cq = plain, ex
vary end = reset, destroy

choose cqe_version_0=yes
open_device
queue = create_cq via=$cq
a, b = pair type=$type cq=queue peer_cq=queue
c, d = pair type=$type cq=queue peer_cq=queue
repeat 3
  post_recv b
  post a
  r = post_recv d
  w = post c len=20
end
settle poll=no
when end=reset: modify_qp a state=reset
when end=destroy: destroy a
when end=destroy: destroy b
settle
foreign = alloc_pd
other = reg_mr pd=foreign
bad = post c sge=other:0:64
settle
expect w status=success completions=3
expect r status=success completions=3
expect bad status=loc_prot_err
