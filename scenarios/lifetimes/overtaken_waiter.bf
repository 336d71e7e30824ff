badflow 1
# An SRD send that waits for a receive, and is overtaken, waits on at the next QP of that number.
needs srd, virtual
vary by = destroy, reset

a, b = pair
post a
settle
r = post_recv b
post a
settle
choose reuse_qpn=yes
when by=destroy: destroy b
when by=destroy: c, d = pair
when by=reset: modify_qp b state=reset
when by=reset: modify_qp b state=init
when by=reset: modify_qp b state=rtr
settle
expect r status=success
