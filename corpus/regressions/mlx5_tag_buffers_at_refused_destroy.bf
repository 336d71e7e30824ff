badflow 1
# A refused ibv_destroy_srq gives none of the SRQ's buffers back to their allocator.
needs mlx5, tag_matching
domain = alloc_pd
parent = parent_domain pd=domain allocator=own
shared = create_srq pd=parent max_tags=1
create_qp srq=shared
destroy shared
