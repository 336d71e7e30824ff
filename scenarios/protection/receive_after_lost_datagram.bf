badflow 1
# A datagram that found no receive leaves the next one to a later message, which fails if its MR has gone.
needs ud

a, b = pair type=ud
post a len=200
step
buffer = reg_mr pd=b
post_recv b sge=buffer:0:256
settle poll=no
destroy buffer
w = post a len=200
settle
expect w status=success
