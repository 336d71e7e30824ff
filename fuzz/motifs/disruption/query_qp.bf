badflow 1
# A query, after which a library may know another state.
weight 2

a, b = pair
query_qp $either_qp
