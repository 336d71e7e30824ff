badflow 1
# An SRD send that waits for a receive, and is overtaken, waits on at the next QP of that number.
needs srd, model
vary by = destroy, reset
vary receives = 0, 1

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
repeat $receives
  when by=destroy: post_recv c
  when by=reset: post_recv b
end
settle
expect r status=success
