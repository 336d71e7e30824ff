badflow 1
# A variable shapes the queues of its context.
needs mlx5

c = open_device env_cqe_size=128 env_qp_signature=yes
q = create_cq
a = create_qp cq=q max_recv_sge=1
of_cq = init_obj q
of_qp = init_obj a
expect of_cq dvcq_cqe_size=128
expect of_qp dvqp_rq_stride>=32
expect of_qp dvqp_bf_size=256 if=virtual
