badflow 1
# The pair is connected again once all has settled.
weight 4

a, b = pair
settle
connect a b
include traffic
include pause
