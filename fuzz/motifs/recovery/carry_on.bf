badflow 1
# Traffic goes on as if nothing had happened.
weight 3

a, b = pair
include pause
include traffic
include pause
