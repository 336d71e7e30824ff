badflow 1
# What a virtual NIC offers is usable through the library, so that a broken feature is a finding and not a skip.
vary nic = mlx5, efa
needs model, $nic
when nic=mlx5: needs virtual

choose reuse_qpn=no
when nic=mlx5: context = open_device open_flags=devx
when nic=efa: context = open_device
expect context features=dc|xrc|srq|atomic|multicast|dci_streams|ece if=mlx5
expect context features=mw1|mw2|null_mr|odp|implicit_odp|dm|import|memcpy|mkey|signature if=mlx5
expect context features=devx|lag|timestamp|moderation|compression if=mlx5
expect context features=read|channel if=efa
