badflow 1
# A transition with an attribute that does not belong to it is refused.
needs !iwarp
vary type = reliable, ud
vary step from to = init reset init, rtr init rtr, rts rtr rts, same rts rts
vary attribute = cap, rq_psn, timeout, mtu, dest_qpn, sq_psn
omit step=rtr type=reliable attribute=rq_psn|mtu|dest_qpn
omit step=rts attribute=sq_psn
omit step=rts type=reliable attribute=timeout

a, b = pair type=$type state=$from
move = modify_qp a state=$to with=$attribute
settle
expect move result=refused
expect a state=$from
