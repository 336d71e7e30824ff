badflow 1
# An attribute with a value that the device lacks is refused, and the QP stays where it was.
needs rc, !iwarp
vary fault from to args = port_zero reset init "port=0", port_over reset init "port=dev.ports+1", \
  pkey reset init "pkey_index=dev.pkeys", mtu_zero init rtr "mtu=zero", mtu_over init rtr "mtu=invalid", \
  responder init rtr "rd_atomic=255", requester rtr rts "rd_atomic=255"

a, b = pair state=$from
move = modify_qp a state=$to $args
settle
when fault!=pkey: expect move result=refused
when fault!=pkey: expect a state=$from
# A RoCE port may report fewer P_Keys than its driver takes.
when fault=pkey: expect move result=refused unless=roce
when fault=pkey: expect a state=$from unless=roce
