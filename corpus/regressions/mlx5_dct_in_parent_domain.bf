badflow 1
# A parent domain does not count its DC target, so it can be freed while the target points to it.
needs mlx5, dc
parent = parent_domain
target = create_qp type=dct pd=parent
destroy parent
