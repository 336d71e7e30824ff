badflow 1
# What a virtual NIC offers is usable through the library, so that a broken feature is a finding and not a skip.
needs virtual
vary group device features = transports mlx5 dc|xrc|srq|atomic|multicast|dci_streams|ece,
  memory mlx5 mw1|mw2|null_mr|odp|implicit_odp|dm|import|memcpy|mkey|signature,
  queues mlx5 devx|lag|timestamp|moderation|compression,
  efa efa read|channel
needs $device

choose reuse_qpn=no
when group!=efa: context = open_device open_flags=devx
when group=efa: context = open_device
expect context features=$features
