badflow 1
# The completion of a destroyed QP does no harm to the wr_ids of another on its extended CQ.
needs efa, cq_ex

queue = create_cq via=ex side=peer
a, b = pair peer_cq=queue
c, d = pair peer_cq=queue
post_recv b
repeat 2: post_recv d
post c
settle poll=no
post a
settle poll=no
destroy b
settle
repeat 2: post_recv d
repeat 3: post c
