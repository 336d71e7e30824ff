badflow 1
# Each completion vector has an EQ of its own, and one beyond the last has none.
needs devx, loopback

first = query_eqn
query_eqn vector=dev.vectors-1
beyond = query_eqn vector=dev.vectors
query_eqn vector=2^31-1
again = query_eqn
expect beyond result=refused
expect again devx_number=first.devx_number
