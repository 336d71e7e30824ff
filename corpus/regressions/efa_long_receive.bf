badflow 1
# A receive of 65,536 bytes takes a small message.
needs efa

a, b = pair
post_recv b len=65536
post a
