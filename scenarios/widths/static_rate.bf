badflow 1
# A static rate that the device has a code for gets it, and a higher one does no harm.
needs virtual, mlx5
vary rate = gbps_10, gbps_20, gbps_40, gbps_60, gbps_80, gbps_600, gbps_800

a, b = pair type=ud
h = create_ah pd=a static_rate=$rate sl=7
r = post_recv b
w = post a ah=h
settle
expect r status=success data=w
