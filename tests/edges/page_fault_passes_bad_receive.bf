badflow 1
# A page fault sends a receive to the back of its SRQ, so the message never meets what is wrong with it.
vary chosen = before, after
vary type queue = xrc "", rc srq=shared
vary fault receive = short len=1, key sge=mr:0:4096:mr.lkey+1

shared = create_srq side=peer
a, b = pair type=$type $queue scatter=off
mr = reg_mr pd=b
when chosen=before: choose page_faults=1
post_recv b $receive
post_recv b
post a
when chosen=after: choose page_faults=1
