badflow 1
# Messages around a multiple of the path MTU arrive whole.
needs rc, !iwarp
vary op = send, write, read
vary mtu = 256, 1024
vary size len = under -1, exact 0, over 1
vary packets = 1, 3

a, b = pair mtu=$mtu
when op=send: r = post_recv b len=4096 sges=2
w = post a op=$op len=$mtu*$packets+$len sges=2
settle
expect w status=success
when op=send: expect r data=w
when op!=send: expect w data=w
