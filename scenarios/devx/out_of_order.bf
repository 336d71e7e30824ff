badflow 1
# A state command that does not fit the QP's state is refused, and the right one still works.
needs devx
vary step from to = skip_init reset rtr, skip_two reset rts, skip_rtr init rts, back rts init, \
  back_one rts rtr, revive err rts, repeat rtr rtr

a, b = pair type=devx state=$from
move = modify_qp a state=$to
settle
expect move result=refused
expect a state=$from
connect a b
w = post a op=write
settle
expect w status=success data=w
