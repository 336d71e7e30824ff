badflow 1
cq1 = create_cq via=ex
qp1, qp2 = pair type=reliable cq=cq1 peer_cq=cq1 max_send_wr=3
repeat 2
  post_recv qp2 len=140
  post qp1 api=auto op=send len=100
end
start_poll cq1
repeat 2
  next_poll cq1
end
end_poll cq1
post_recv qp2 len=8192
post qp1 api=auto op=send len=100
repeat 33
  start_poll cq1
  next_poll cq1
  end_poll cq1
end
post_recv qp2 len=12 sges=qp2.max_recv_sge+1
post qp1 api=wr op=send len=12
cq2 = create_cq via=ex
start_poll cq2
next_poll cq2
destroy qp2
poll qp2
