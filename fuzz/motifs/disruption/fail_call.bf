badflow 1
# A later command, mapping or allocation fails.
weight 2
needs virtual

a, b = pair
include fail_call
