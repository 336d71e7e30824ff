badflow 1
# A thousand hand-written sends with immediate wrap the CQs of two QPs built from raw commands.
needs devx
mirrors test_devx_rc_qp_send_imm_traffic

near = create_cq via=devx cqe=255
far = create_cq via=devx cqe=255 side=peer
a, b = pair type=devx cq=near peer_cq=far max_send_wr=64 max_recv_wr=64
repeat 20
  repeat 50: r = post_recv b
  repeat 50: w = post a op=send_imm imm=0x1234 len=i+1
  settle query=no
  expect r status=success opcode=recv imm=0x1234 data=w
end
expect w status=success completions=1000
