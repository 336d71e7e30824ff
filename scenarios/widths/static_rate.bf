badflow 1
# Each static rate has its own code in a datagram's WQE.
needs virtual, mlx5
vary rate = gbps_10, gbps_14, gbps_20, gbps_25, gbps_28, gbps_40, gbps_50, gbps_56, gbps_60, gbps_80, gbps_100, \
  gbps_112, gbps_168, gbps_200, gbps_300, gbps_600, gbps_800

a, b = pair type=ud
h = create_ah pd=a static_rate=$rate sl=7
r = post_recv b
w = post a ah=h
settle
expect r status=success data=w
