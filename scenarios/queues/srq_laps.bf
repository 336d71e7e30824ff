badflow 1
# An SRQ's entries are reused correctly when two QPs consume them out of step.
needs srq
vary depth = 2, 3, 7
vary len = 8, 33, 100
vary cq = plain, ex
when cq=ex: needs cq_ex

shared = create_srq max_wr=$depth side=peer
first = create_cq via=$cq side=peer
second = create_cq via=$cq side=peer
a, b = pair srq=shared peer_cq=first
c, d = pair srq=shared peer_cq=second
repeat 12
  r1 = post_recv shared len=100
  r2 = post_recv shared len=100 sges=2
  w1 = post a len=$len
  poll a
  w2 = post c len=$len
  poll second
  settle query=no
end
expect r1 status=success data=w1
expect r2 status=success data=w2
