badflow 1
# A CQ and a QP name their doorbell page rightly, also if its index has more than 16 bits.
needs virtual, mlx5
vary high = no, yes

choose high_uars=$high queue_shift=4
open_device
query_device_ex
a, b = pair
r = post_recv b
w = post a
settle
expect r status=success data=w
