badflow 1
# A send that a RESET has discarded stays discarded. The peer would refuse a write.
needs rxe

a, b = pair peer_state=init timeout=0
post a
settle
connect a b access=remote_read
post_recv b
post a
settle
