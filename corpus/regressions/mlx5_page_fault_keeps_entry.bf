badflow 1
# An extended CQ that is polled empty again and again has room, whatever page faults it has consumed.
needs mlx5, cq_ex, virtual

queue = create_cq side=peer cqe=63 via=ex
shared = create_srq side=peer
a, b = pair srq=shared peer_cq=queue
post_recv shared
post a
repeat queue.cqe
  choose page_faults=255
  settle query=no
end
