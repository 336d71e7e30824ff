badflow 1
# A send with its receive.
weight 10

a, b = pair
include message
include pause
