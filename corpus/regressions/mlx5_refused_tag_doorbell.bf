badflow 1
# The operation before a tag that a full list refuses gets its doorbell.
needs virtual, mlx5, tag_matching
shared = create_srq max_tags=1
add_tag shared
settle
add_tag shared syncs=1
