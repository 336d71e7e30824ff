badflow 1
# What is too long for the smaller of two ports' MTUs arrives whole or not at all, and what fits both arrives.
needs !loopback, !iwarp, !efa
vary type = rc, ud
vary sender from to = local a b, peer b a
needs $type

when type=rc: a, b = pair mtu=4096 timeout=10 retry=2
when type=ud: a, b = pair type=ud
post_recv $to len=8192
post $from len=dev.mtu_bytes*2
settle
c, d = pair type=$type
r = post_recv d len=dev.mtu_bytes*4
when type=rc: w = post c len=dev.mtu_bytes*3
when type=ud: w = post c len=dev.mtu_bytes
settle
expect r status=success data=w
