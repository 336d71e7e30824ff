badflow 1
# mlx5dv_init_obj describes each object as it was created, and fills only what its mask names.
needs mlx5
vary mask = 0, 1, 2, 4, 2^64-1
vary shape cq qp = small cqe=3 "max_send_wr=1 max_recv_wr=1",
	large "cqe=100 cqe_size=128" "max_send_wr=100 max_recv_wr=33 max_recv_sge=5 max_inline=200",
	no_receives cqe=16 "type=ud max_recv_wr=0"

port = query_port
domain = alloc_pd
parent = parent_domain pd=domain
q = create_cq $cq
s = create_srq pd=domain max_sge=3
a = create_qp pd=domain cq=q $qp
h = create_ah pd=domain
of_pd = init_obj domain
of_parent = init_obj parent
of_qp = init_obj a pd=domain query_mask=$mask
of_srq = init_obj s pd=domain query_mask=$mask
of_ah = init_obj h pd=domain
resize_cq q cqe=200
of_cq = init_obj q pd=domain
expect of_parent dvpd_pdn=of_pd.dvpd_pdn
expect of_qp dvqp_sq_stride=64 dvqp_sq_wqe_cnt>=a.max_send_wr dvpd_pdn=of_pd.dvpd_pdn
expect of_srq dvsrq_stride>=64 dvsrq_head=0 dvsrq_tail>=s.max_wr-1
expect of_ah result=ok
expect of_ah dvah_rlid=port.port_lid if=infiniband|loopback
expect of_cq dvcq_cqe_cnt=q.cqe+1
