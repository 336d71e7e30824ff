badflow 1
# An SRQ gets back the entries of the completions that are purged with their QP.
needs virtual, srq
vary how stop = destroy "destroy b", reset "modify_qp b state=reset"

shared = create_srq max_wr=4 side=peer
a, b = pair srq=shared
repeat 3: post_recv shared
repeat 3: post a
settle poll=no
$stop
settle
repeat shared.max_wr: again = post_recv shared
expect again result=ok
