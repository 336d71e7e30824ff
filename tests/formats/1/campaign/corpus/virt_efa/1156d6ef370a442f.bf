badflow 1
qp1, qp2 = pair type=reliable max_send_wr=1 max_recv_wr=2
post_recv qp2 len=44 sges=2
post qp1 api=wr op=send len=4
settle poll=no
batch qp2
  repeat qp2.max_recv_wr+1
    post_recv qp2 len=4136
  end
  post_recv qp2 sges=qp2.max_recv_sge+5
end
post_recv qp2 len=4136
post qp1 api=wr op=send len=4096
settle
