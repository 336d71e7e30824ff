badflow 1
# When the peer's process is killed under traffic, each request still completes once and in order, and a later one fails.
needs !loopback, exclusive
vary op need = send "", write write, read read
vary len transport = 64 "", 256KiB rc
needs $need
needs $transport

a, b = pair timeout=12 retry=2
theirs = reg_mr pd=b len=$len
when op=send: repeat 8: post_recv b len=$len
when op=send: first = post a len=$len
when op!=send: first = post a op=$op len=$len remote=theirs:0
settle
when op=send: repeat 6: post a len=$len
when op!=send: repeat 6: post a op=$op len=$len remote=theirs:0
signal_peer signal=kill
last = post a
settle
expect first status=success
expect last status!=success unless=iwarp
