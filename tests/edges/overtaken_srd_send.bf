badflow 1
# Of two like SRD sends, the later may have taken the receive while the earlier waits for ever.

queue = create_cq
a, b = pair cq=queue peer_cq=queue max_recv_wr=1
post_recv b
post a len=25
post a op=read
repeat 2
  post_recv b
  post a
  poll a
  poll b
end
post_recv b
post a op=read
poll b
post a len=26
