badflow 1
# A queue whose kind of pages or size of CQE cannot be had is refused cleanly, or else works.
needs mlx5
vary setting variables = huge env_huge=yes, huge_cq env_cq_pages=huge, huge_qp env_qp_pages=huge,
	huge_srq env_srq_pages=huge, contig_cq env_cq_pages=contig, contig_qp env_qp_pages=contig,
	contig_srq env_srq_pages=contig, cqe_96 env_cqe_size=96, anon env_cq_pages=anon

context = open_device $variables
expect context result=ok
s = create_srq
a, b = pair
x, y = pair srq=s
post_recv b
post a
post_recv s
post x
resize_cq a cqe=4096
