badflow 1
# A destroyed QP's completion is not credited to the next QP with its number.
needs efa, virtual

choose reuse_qpn=yes
queue = create_cq
a, b = pair cq=queue
post_recv b
post a
settle poll=no
destroy a
c, d = pair cq=queue
