badflow 1
# An operation on an SRQ's tags completes though ibv_destroy_srq has returned EBUSY since.
needs virtual, mlx5, tag_matching
shared = create_srq max_tags=1
create_qp srq=shared
add_tag shared
destroy shared
