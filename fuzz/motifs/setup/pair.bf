badflow 1
# A pair of any type.
weight 10

a, b = pair type=$type $send_depth $recv_depth $scatter
include traffic
include pause
