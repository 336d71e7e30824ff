badflow 1
# Traffic around small rings whose WQEs libmlx5 signs, with or without an SRQ.
needs mlx5
vary signed variables = qp env_qp_signature=yes, srq env_srq_signature=yes, both "env_qp_signature=yes env_srq_signature=yes"
vary queue srq = b "", s srq=s
vary sges = 1..3

c = open_device $variables
when queue=s: s = create_srq max_wr=4 max_sge=3
a, b = pair $srq max_send_wr=4 max_recv_wr=4 max_send_sge=3 max_recv_sge=3
repeat $few
	post_recv $queue len=$len+40 sges=$sges
	post a api=$api len=$len sges=$sges
	settle
end
