badflow 1
# Every bit of an address reaches the WQE, the receiver's completion, and the address made from that.
needs model, mlx5
vary bits infiniband roce args = odd 13 5 "path_bits=1 dlid_path_bits=2 traffic_class=0xa5 flow_label=0x96c3b hop_limit=0xc9", \
  even 10 2 "path_bits=2 dlid_path_bits=1 traffic_class=0x5a flow_label=0x693c4 hop_limit=0x36"
vary path type api how = plain ud post_send via=plain, \
  extended ud wr "readers=byte_len|src_qp|qp_num|slid|sl|dlid_path_bits", dc dc wr via=plain
vary source need index = lid infiniband "", ipv4 roce "", global roce sgid_index=5, v1 roce sgid_index=0
needs $need
omit path=dc source=global|v1

choose next_number=0xa5c3f1
far = create_cq $how side=peer
a, b = pair type=$type peer_cq=far qkey=0x7ec3a591
when source=lid: h = create_ah pd=a grh=yes sl=$infiniband $args
when source!=lid: h = create_ah pd=a sl=$roce $args $index
init_obj h
r = post_recv b
w = post a api=$api ah=h
settle
when path!=dc: back = create_ah_from_wc r
when path!=dc: post_recv a
when path!=dc: post b ah=back
settle
expect r status=success data=w
when source=lid path!=dc: expect r sl=$infiniband
