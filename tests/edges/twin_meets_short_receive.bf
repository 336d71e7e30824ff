badflow 1
# Of two like sends, the one that still waits may meet a receive that is too short.

a, b = pair
post a len=31
post_recv b
post a len=31
poll a
post_recv b
poll b
post_recv b len=1
post a
