badflow 1
# A QP that is created with several options has each of them: it signals every send, and takes inline data.
needs model, mlx5
vary options type args = padding rc create_flags=pci_write_end_padding, no_flags rc create_flags=none, \
  datagram ud "create_flags=block_self_mcast_lb|pci_write_end_padding", \
  builders uc "create_flags=pci_write_end_padding ops=send|write|bind_mw", \
  scatter rc "create_flags=pci_write_end_padding scatter=on qp_flags=packet_credits ops=send|read|memcpy", \
  no_scatter rc "create_flags=pci_write_end_padding scatter=off qp_flags=sig_pipelining ops=send|mkey_configure|raw_wqe", \
  unordered rc "scatter=off qp_flags=out_of_order", xrc xrc "create_flags=none ops=send|write", \
  streams dc "log_streams=2 log_errored=1 scatter=off"
vary commands = methods, written
when commands=written: needs virtual
when options=xrc: needs xrc
when options=streams: needs dci_streams

choose commands=$commands
open_device
thread = alloc_td
parent = parent_domain td=thread
sends = create_cq
receives = create_cq
a, b = pair type=$type pd=parent cq=sends recv_cq=receives sig_all=yes max_inline=100 max_send_sge=3 max_recv_sge=4 $args
seen = query_qp a
r = post_recv b
w = post a flags=none sges=3
s = post_recv b len=200
v = post a flags=inline len=100
settle
expect seen sig_all=yes
expect w status=success
expect v status=success
expect r status=success data=w
expect s status=success data=v
