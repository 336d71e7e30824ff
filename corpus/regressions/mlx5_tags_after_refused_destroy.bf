badflow 1
# After ibv_destroy_srq has returned EBUSY, the SRQ takes no more tags.
needs mlx5, tag_matching
shared = create_srq max_tags=1
create_qp srq=shared
destroy shared
add_tag shared
