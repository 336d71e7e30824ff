badflow 1
# An XRC target may fail by the overrun CQ of its SRQ.
cq1 = create_cq cqe=1
repeat 3
  a, b = pair type=xrc peer_cq=cq1
  post_recv b
  post a
  settle poll=no
end
