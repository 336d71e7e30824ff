badflow 1
# A parent domain outlives the CQ that uses it, also after a DC target in it has gone.
needs mlx5, dc, parent_domain

parent = parent_domain
queue = create_cq pd=parent
a, b = pair pd=parent type=dc
destroy b
destroy a
destroy parent
