badflow 1
# A static rate that the device has a code for gets it, and any other gets the next higher one, or no limit.
needs model, mlx5
vary rate = gbps_10, gbps_20, gbps_40, gbps_60, gbps_80, gbps_600, gbps_800, gbps_14, gbps_25, gbps_28, gbps_50,
	gbps_56, gbps_100, gbps_112, gbps_168, gbps_200, gbps_300

a, b = pair type=ud
h = create_ah pd=a static_rate=$rate sl=7
r = post_recv b
w = post a ah=h
settle
expect r status=success data=w
