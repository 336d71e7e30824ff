badflow 1
# A queue whose entries add up to more bytes than 31 or 32 bits hold, when it is made or resized.
weight 2
needs virtual, mlx5
vary width = 31, 32
vary entry sges = 64 4, 128 8
vary beyond = +0, +1
vary ring weight needs = cq 1 "", resized_cq 4 resize_cq, srq 1 srq, resized_srq 1 srq, receives 1 "", sends 1 ""

when ring=cq: create_cq cqe_size=$entry cqe=2^$width/$entry$beyond
when ring=resized_cq: q = create_cq cqe_size=$entry
when ring=resized_cq: resize_cq q cqe=2^$width/$entry$beyond
when ring=srq: create_srq max_sge=$sges-1 max_wr=2^$width/$entry$beyond
when ring=resized_srq: s = create_srq max_sge=$sges-1
when ring=resized_srq: modify_srq s max_wr=2^$width/$entry$beyond
when ring=receives: create_qp max_recv_sge=$sges max_recv_wr=2^$width/$entry$beyond
when ring=sends: create_qp max_send_sge=$sges-2 max_send_wr=2^$width/$entry$beyond
a, b = pair
include traffic
