badflow 1
# A datagram's completion says where it came from, and its GRH is that of the sender's address.
needs ud, !efa
vary poll how = plain via=plain, extended "readers=byte_len|src_qp|slid|sl|dlid_path_bits"
vary api = post_send, wr
vary address args = bare "", local "sl=5 static_rate=gbps_10", lids "sl=2 path_bits=1 dlid_path_bits=2", \
  global "grh=yes sl=7 traffic_class=0xa4 flow_label=0xabcde hop_limit=9"
when api=wr: needs wr_api
when poll=extended: needs cq_ex
when address=lids: needs infiniband, model

far = create_cq $how side=peer
a, b = pair type=ud peer_cq=far
h = create_ah pd=a $args
r = post_recv b
w = post a api=$api ah=h
settle
expect r status=success src_qp=a.qp_num data=w
when address=bare: expect r sl=0 slid=h.slid dlid_path_bits=0 if=infiniband
when address=local: expect r sl=5 if=infiniband|loopback
when address=global: expect r wc_flags=grh sgid=h.sgid dgid=h.dgid if=loopback
when address=global: expect r traffic_class=0xa4 hop_limit=9 if=model
when address=global: expect r flow_label=0xabcde sl=7 if=infiniband|loopback
