badflow 1
# An option reaches the kernel by whichever way that takes commands.
needs virtual
vary commands = wrapped, written, no_ioctl
vary option need statement = overrun mlx5 "create_cq cq_flags=ignore_overrun channel=events vector=2 cqe=100", \
  timestamps timestamp "create_cq readers=timestamp channel=events vector=1", \
  flags mlx5 "create_qp type=ud create_flags=block_self_mcast_lb cq=first recv_cq=second sig_all=yes max_recv_wr=50 max_send_sge=1", \
  flags_srq mlx5 "create_qp type=ud create_flags=block_self_mcast_lb srq=shared", \
  cqs "" "create_qp cq=first recv_cq=second sig_all=yes max_recv_wr=50 max_send_sge=1", \
  tags tag_matching "create_srq max_tags=5 max_wr=20 max_sge=1", \
  xrc xrc "create_srq xrcd=domain cq=second max_wr=20 max_sge=3", \
  extended reg_mr_ex "reg_mr verb=ex iova=0xa5c3f196e1d2b000"
needs $need
when option=extended: needs mlx5

choose commands=$commands
open_device
events = create_channel
first = create_cq cqe=256
second = create_cq cqe=256
when option=flags_srq: shared = create_srq
when option=xrc: domain = open_xrcd
made = $statement
when option=flags: b = create_qp side=peer type=ud
when option=cqs: b = create_qp side=peer
when option=flags|cqs: connect made b
when option=flags|cqs: query_qp made
when option=flags|cqs: post_recv made
when option=flags|cqs: post_recv b
when option=flags|cqs: post made flags=none
when option=flags|cqs: post b
when option=flags_srq: busy = destroy shared
when option=tags|xrc: query_srq made
when option=xrc: busy = destroy second
when option=extended: a, b = pair
when option=extended: post a op=write remote=made:1
settle
expect made result=ok
when option=flags_srq|xrc: expect busy result=ebusy
