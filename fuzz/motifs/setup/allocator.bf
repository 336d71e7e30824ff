badflow 1
# Queues whose memory comes from a parent domain's callbacks, which may fail.
weight 3
needs parent_domain, mlx5
vary allocator weight = own 3, default 1, alternate 2
vary fail_at weight = 0 8, 1 1, 2 1, 3 1, 4 1, 5 1, 6 1, 7 1
vary has_context flags = no "", yes domain_flags=pd_context
vary has_td td = no "", yes td=t
vary shares srq = no "", yes srq=s

t = alloc_td
p = parent_domain allocator=$allocator fail_at=$fail_at $flags $td
q = create_cq pd=p $cq_size
when shares=yes: s = create_srq pd=p
a, b = pair type=$type pd=p cq=q $srq $send_depth $recv_depth
include message
when maybe=yes: resize_cq q cqe=$cqe
include pause
include message
