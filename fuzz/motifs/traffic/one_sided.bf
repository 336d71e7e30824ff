badflow 1
# A read, write or atomic.
weight 8
needs read

a, b = pair
include one_sided
include pause
