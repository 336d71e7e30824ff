badflow 1
# Destroying a QP with unpolled receives gives their slots back to its SRQ.
needs srq
vary cq = plain, ex
vary consumed = 1, 3
vary how action = destroy "destroy b", reset "modify_qp b state=reset"
when cq=ex: needs cq_ex

shared = create_srq max_wr=3 side=peer
queue = create_cq via=$cq side=peer
a, b = pair srq=shared peer_cq=queue
c, d = pair srq=shared peer_cq=queue
repeat $consumed: post_recv shared
repeat $consumed: post a
poll a count=$consumed
settle poll=no
$action
repeat 2
  repeat shared.max_wr: r = post_recv shared
  repeat shared.max_wr: w = post c
  settle
end
expect r status=success data=w
