badflow 1
# A small message that travels in the CQE lands exactly where its receive says.
needs scatter_to_cqe
vary size = 64, 128
vary len = 1, 31, 32, 33, 63, 64, 65
vary sges = 1, 3
vary queue = b, shared

far = create_cq cqe_size=$size side=peer
when queue=b: a, b = pair peer_cq=far max_recv_sge=3
when queue=shared: shared = create_srq max_sge=3 side=peer
when queue=shared: a, b = pair peer_cq=far srq=shared
r = post_recv $queue len=$len+2 sges=$sges
w = post a len=$len
settle
expect r status=success byte_len=$len data=w
