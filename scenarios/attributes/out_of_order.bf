badflow 1
# Each transport takes its receives out of order if asked, in a queue as deep as it says, lap after lap.
needs mlx5, virtual
vary type = rc, uc, ud, xrc, dc
vary depth = 1, 4

a, b = pair type=$type qp_flags=out_of_order max_recv_wr=$depth
when type!=dc: query_qp b
repeat 5
  repeat $depth: r = post_recv b
  repeat $depth: w = post a
  settle query=no
end
when type=rc|uc|ud: repeat b.max_recv_wr: post_recv b
when type=rc|uc|ud: over = post_recv b
when type=rc|uc|ud: expect over result=enomem
expect r status=success
