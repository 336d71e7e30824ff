badflow 1
# A CQ that may compress its entries gives those that the device has left whole.
needs mlx5, compression, model
vary format args = plain "", hash compression=hash, csum compression=csum
vary cqe_size = 64, 128

queue = create_cq cqe=16 cqe_size=$cqe_size $args
a, b = pair cq=queue
repeat 20
  r = post_recv b
  w = post a len=i+1
  settle
end
expect w status=success completions=20
expect r status=success data=w
