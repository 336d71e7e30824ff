badflow 1
# An SRQ for tags gives its memory back to the allocator of its parent domain.
needs mlx5, tag_matching, parent_domain

parent = parent_domain allocator=own
shared = create_srq max_tags=4 pd=parent
destroy shared
