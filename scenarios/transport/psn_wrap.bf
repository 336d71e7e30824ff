badflow 1
# Traffic goes on when the packet sequence number wraps.
needs rc, !iwarp
vary op = send, write, read
vary psn = 0xfffffd, 0x7ffffe

a, b = pair psn=$psn mtu=256
when op=send: repeat 3: r = post_recv b len=600
repeat 3: w = post a op=$op len=600
settle
expect w status=success
when op=send: expect r data=w
when op!=send: expect w data=w
