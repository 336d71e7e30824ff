badflow 1
# A query, after which a library may know another state.
weight 2
vary asked mask needs = usual "" "", all mask=0x1ffff9 rc, datagram "mask=state|cap|port|qkey|sq_psn" ""

a, b = pair
query_qp $either_qp $mask
