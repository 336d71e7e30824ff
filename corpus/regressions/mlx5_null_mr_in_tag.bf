badflow 1
# A tagged buffer with a null MR discards a payload that comes in a CQE.
needs mlx5, tag_matching, null_mr

queue = create_cq cqe_size=128
shared = create_srq max_tags=1 cq=queue
a = create_qp
b = create_qp srq=shared cq=queue
connect a b
nothing = alloc_null_mr
add_tag shared sge=nothing:0:64
settle
post a tmh=eager
