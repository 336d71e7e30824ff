badflow 1
# A send that was flushed before a RESET need not have taken a receive of the DC target.
needs dc

cq1 = create_cq
a, b = pair type=dc cq=cq1 peer_cq=cq1
mr1 = reg_mr
repeat 3
  post_recv b len=1
  poll a
  post a op=send_inv invalidate=mr1.rkey
end
repeat 2
  poll a
  connect a b
  post a
  poll a
end
