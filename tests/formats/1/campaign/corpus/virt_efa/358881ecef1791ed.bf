badflow 1
cq1 = create_cq cqe=4 via=ex
qp1, qp2 = pair type=reliable cq=cq1 max_send_wr=2 max_recv_wr=4
repeat 8
  post_recv qp2 len=1
  post qp1 api=auto op=send_imm len=1
end
settle
