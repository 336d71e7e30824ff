badflow 1
# Requests meet QPs that are on their way up to RTS.
weight 3
vary state = init, rtr, rts
vary peer_state = init, rtr, rts

a = create_qp type=$type $send_depth $recv_depth $scatter
b = create_qp type=$type side=peer
when maybe=yes: include traffic
connect a b state=$state peer_state=$peer_state
include traffic
include pause
connect a b
include traffic
