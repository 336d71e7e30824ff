badflow 1
# A destroyed QP's completion frees no slot of the next QP with its number, where sends have 64-bit ids.
needs efa, virtual

choose long_ids=yes reuse_qpn=yes
open_device
queue = create_cq
a, b = pair cq=queue
post_recv b
post a
settle poll=no
destroy a
c, d = pair
poll queue
repeat c.max_send_wr+1: post c
