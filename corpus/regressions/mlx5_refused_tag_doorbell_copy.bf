badflow 1
# The doorbell after a refused tag is that of the operations before it, also where earlier ones went by blue flame.
needs mlx5, tag_matching, virtual

shared = create_srq max_tags=3
add_tag shared
add_tag shared syncs=1
add_tag shared syncs=2
add_tag shared syncs=1
