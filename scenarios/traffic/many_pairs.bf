badflow 1
# Eight connections carry sends side by side without mixing them.
needs wr_api
mirrors test_qp_ex_srd_send

near = create_cq cqe=256
far = create_cq cqe=256 side=peer
repeat 8
  a, b = pair cq=near peer_cq=far
  r = post_recv b len=256
  w = post a api=wr len=i*16+100
end
settle
expect r status=success data=w
