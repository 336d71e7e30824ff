badflow 1
# A poll that meets a page fault goes on to the completion behind it.
needs virtual, mlx5
vary cq = plain, ex

q = create_cq via=$cq side=peer
s = create_srq side=peer
a, b = pair srq=s peer_cq=q
c, d = pair peer_cq=q
choose page_faults=1
r = post_recv s len=200
other = post_recv d
w = post a len=100
post c
step
poll q
repeat 9
  step
  poll q
  settle query=no
end
expect other status=success
expect r status=success data=w
