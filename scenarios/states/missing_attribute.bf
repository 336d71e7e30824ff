badflow 1
# A transition without one of its required attributes is refused, and works when tried again with it.
needs rc, !iwarp
vary attribute from to = pkey_index reset init, port reset init, access reset init, av init rtr, mtu init rtr, \
  dest_qpn init rtr, rq_psn init rtr, max_dest_rd_atomic init rtr, rnr_timer init rtr, timeout rtr rts, \
  retry rtr rts, rnr_retry rtr rts, sq_psn rtr rts, max_rd_atomic rtr rts
vary again = no, yes

a, b = pair state=$from
short = modify_qp a state=$to without=$attribute
when again=yes: modify_qp a state=$to
settle
expect short result=einval
when again=no: expect a state=$from
when again=yes: expect a state=$to
