badflow 1
# An EFA completion names a known sender by its address handle, and any other by its GID.
needs efa, loopback
vary poll how = plain via=plain, extended "readers=byte_len|src_qp|slid|sl|dlid_path_bits|sgid"
vary type = srd, ud

far = create_cq $how side=peer
h = create_ah side=peer
a, b = pair type=$type peer_cq=far
known = query_ah h
r = post_recv b
post a
settle
expect r status=success src_qp=a.qp_num slid=known.ahn sl=0
when poll=extended: expect r sgid=0 dlid_path_bits=0
