badflow 1
# A device serves its queues while their process is stopped.
needs !loopback
vary op need = send "", write write, read read
vary len transport = 4KiB "", 256KiB rc
needs $need
needs $transport

queue = create_cq
a, b = pair cq=queue
theirs = reg_mr pd=b len=$len
when op=send: repeat 8: r = post_recv b len=$len
when op=send: repeat 4: post a len=$len
when op!=send: repeat 4: post a op=$op len=$len remote=theirs:0
signal_peer signal=stop
when op=send: repeat 4: w = post a len=$len
when op!=send: repeat 4: w = post a op=$op len=$len remote=theirs:0
meanwhile = poll queue count=8
settle
expect meanwhile count=8
expect w status=success
