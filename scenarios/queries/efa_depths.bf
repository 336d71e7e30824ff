badflow 1
# A QP can be as deep as EFA's queries say, and they refuse what the device lacks.
needs efa
vary sges = 1, dev.max_recv_sge

sends = get_max_sq_depth max_send_sge=dev.max_send_sge max_rdma_sge=dev.max_rdma_sge \
	max_inline=dev.max_inline
receives = get_max_rq_depth max_recv_sge=$sges
q = create_qp max_send_wr=sends.depth_most max_recv_wr=receives.depth_most/2 max_recv_sge=$sges
expect q result=ok
get_max_sq_depth query_mask=2^32
get_max_sq_depth max_inline=dev.max_inline+1
r1 = get_max_sq_depth max_send_sge=dev.max_send_sge+1
r2 = get_max_sq_depth max_rdma_sge=dev.max_rdma_sge+1
r3 = get_max_sq_depth max_inline=4096
r4 = get_max_sq_depth query_mask=1
r5 = get_max_sq_depth room=16
r6 = get_max_rq_depth max_recv_sge=dev.max_recv_sge+1
r7 = get_max_rq_depth query_mask=1
r8 = get_max_rq_depth room=8
expect r1 result=einval
expect r2 result=einval
expect r3 result=einval
expect r4 result=einval
expect r5 result=einval
expect r6 result=einval
expect r7 result=einval
expect r8 result=einval
