badflow 1
# A queue that gets the doorbell record and the memory of a used one starts from nothing.
needs mlx5, srq

keeper = create_cq
repeat 3
  shared = create_srq side=peer
  near = create_cq
  far = create_cq side=peer
  a, b = pair cq=near peer_cq=far srq=shared
  repeat 3
    r = post_recv shared
    w = post a
    post_recv a
    post b
  end
  arm_cq near
  settle
  destroy a
  destroy shared
  destroy b
  destroy shared
  destroy far
  destroy near
  create_srq
end
expect r status=success
expect w status=success
