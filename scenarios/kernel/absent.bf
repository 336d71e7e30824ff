badflow 1
# A context whose device lacks a capability refuses what needs it, and carries ordinary traffic.
needs virtual
vary lacks need call = mw mlx5 alloc_mw, xrc mlx5 open_xrcd, memcpy mlx5 "", \
  signature mlx5 "", devx mlx5 "open_device open_flags=devx", \
  read efa "reg_mr access=remote_read", write efa "reg_mr access=local_write|remote_write", \
  notifications efa "create_cq channel=events", sgid efa "create_cq via=dv readers=sgid", \
  unsolicited efa "create_qp qp_flags=unsolicited", atomic mlx5 "", key_update mlx5 "", clock mlx5 "", \
  clock_info mlx5 "", extended_query mlx5 "", driver_query mlx5 "", rnr_retry efa ""
needs $need

choose lacks=$lacks
open_device
when lacks=notifications: events = create_channel
when lacks!=memcpy|signature|atomic|key_update|clock|clock_info|extended_query|driver_query|rnr_retry: refused = $call
when lacks!=memcpy|signature|atomic|key_update|clock|clock_info|extended_query|driver_query|rnr_retry: expect refused result=refused
a, b = pair
r = post_recv b
w = post a
settle
expect r status=success data=w
