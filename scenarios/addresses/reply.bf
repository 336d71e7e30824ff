badflow 1
# An address that is made from a completion leads back to the sender.
needs ud, !efa
vary address args = bare "", global "grh=yes sl=3 traffic_class=0x28 flow_label=0x12345 hop_limit=7", \
  lids "path_bits=1 dlid_path_bits=2", gid0 "grh=yes sgid_index=0", gid1 sgid_index=1, gid2 sgid_index=2
when address=lids: needs infiniband, virtual
when address=gid0|gid1|gid2: needs roce, virtual

a, b = pair type=ud
h = create_ah pd=a $args
r = post_recv b
post a ah=h
settle
way = init_ah_from_wc r
back = create_ah_from_wc r
answer = post_recv a
w = post b ah=back
settle
expect way result=ok
expect way dlid=r.slid sl=r.sl path_bits=r.dlid_path_bits if=infiniband
when address=global: expect way grh=yes dgid=r.sgid traffic_class=r.traffic_class
when address=gid0: expect way sgid_index=0
when address=gid1: expect way sgid_index=1
when address=gid2: expect way sgid_index=2
expect answer status=success src_qp=b.qp_num data=w
