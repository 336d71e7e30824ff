badflow 1
# Each field that an extended CQ was asked for reads true, for good and failed completions.
needs cq_ex
vary set need readers = least "" none, length "" byte_len, immediate "" "imm|qp_num", \
  source "" "byte_len|src_qp|slid|sl|dlid_path_bits", time timestamp "byte_len|timestamp", \
  wallclock timestamp wallclock, tags mlx5 "cvlan|flow_tag", gid efa "byte_len|sgid"
vary type = reliable, ud
needs $need
needs immediate

far = create_cq readers=$readers side=peer
a, b = pair type=$type peer_cq=far
r = post_recv b
w = post a op=send_imm imm=0xfeed
flushed = post_recv b
settle
modify_qp b state=err
settle
expect r status=success opcode=recv wc_flags=with_imm data=w
when set=immediate: expect r imm=0xfeed
expect flushed status=wr_flush_err
