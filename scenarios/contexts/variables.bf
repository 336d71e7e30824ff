badflow 1
# Traffic is the same under each of libmlx5's environment variables, around the rings and in errors.
needs mlx5
vary setting variables = none "", single_threaded env_single_threaded=yes, cqe_128 env_cqe_size=128,
	no_scatter env_scatter=no, qp_signature env_qp_signature=yes, srq_signature env_srq_signature=yes,
	rare_blueflame env_prefer_bf=no, no_blueflame env_shut_up_bf=yes,
	few_uuars "env_uuars=2 env_fast_uuars=0", stall "env_stall=yes env_stall_loops=10",
	adaptive_stall "env_stall=yes env_stall_loops=-1 env_stall_max=200 env_stall_up=70",
	prefer_huge "env_cq_pages=prefer_huge env_qp_pages=prefer_huge env_srq_pages=all",
	prefer_contig "env_cq_pages=prefer_contig env_qp_pages=all env_srq_pages=prefer_contig",
	odd_pages "env_cq_pages=invalid env_qp_pages=prefer_contig env_min_block=30 env_max_block=1"
vary api via = post_send plain, wr ex

c = open_device $variables
expect c result=ok
q = create_cq cqe=16 via=$via
s = create_srq max_wr=4
a, b = pair cq=q peer_cq=q max_send_wr=4 max_recv_wr=4 max_recv_sge=2 max_inline=32
x, y = pair srq=s
repeat 9
	r = post_recv b sges=2 len=200
	w = post a api=$api len=i*20+1
	post_recv s
	post x api=$api len=40
	post a api=$api op=write flags=signaled|inline len=24
	post a api=$api op=read len=16
	settle
	expect r status=success data=w
end
resize_cq q cqe=64
other = alloc_pd
foreign = reg_mr pd=other
bad = post a api=$api sge=foreign:0:64
settle
expect bad status=loc_prot_err
