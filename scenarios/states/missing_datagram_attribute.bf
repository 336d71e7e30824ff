badflow 1
# A datagram QP's transitions need their attributes too.
vary type = ud, srd
vary attribute from to = pkey_index reset init, port reset init, qkey reset init, sq_psn rtr rts

a, b = pair type=$type state=$from
short = modify_qp a state=$to without=$attribute
settle
expect short result=refused
expect a state=$from
