badflow 1
# A poll posts a receive again that has met a page fault, while another thread posts to its SRQ.
needs virtual, mlx5
vary order args = poll_first "", post_first "schedule=2"

queue = create_cq side=peer
shared = create_srq side=peer
a, b = pair srq=shared peer_cq=queue
choose page_faults=1
r = post_recv shared len=200
post a len=100
step
parallel $args
  poll queue
  more = post_recv shared
end
expect more result=ok
