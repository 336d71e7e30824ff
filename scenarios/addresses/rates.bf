badflow 1
# A datagram is sent at the static rate of its address, and on DC too.
needs mlx5, model
vary type = ud, dc
vary rate = gbps_2_5, gbps_5, gbps_30, gbps_120, gbps_400
omit type=dc rate!=gbps_5

a, b = pair type=$type
h = create_ah pd=a static_rate=$rate sl=4 grh=yes flow_label=0x12345 hop_limit=3
r = post_recv b
w = post a ah=h
settle
expect r status=success data=w
