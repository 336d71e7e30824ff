badflow 1
# ibv_wr_complete reads its result after it has let another thread start a batch, which clears it.
needs efa

a, b = pair
repeat 2: post_recv b
parallel
  post a api=wr
  post a api=wr
end
