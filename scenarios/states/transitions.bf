badflow 1
# Only the transitions of the QP state diagram succeed, and a refused one leaves the state alone.
needs !iwarp
vary type = reliable, ud, uc
vary from = reset, init, rtr, rts, err
vary to = reset, init, rtr, rts, sqd, sqe, err

a, b = pair type=$type state=$from
move = modify_qp a state=$to
settle
when to=reset: expect move result=ok
when to=err from!=reset: expect move result=ok
when to=init from=reset|init: expect move result=ok
when to=rtr from=init: expect move result=ok
when to=rts from=rtr|rts: expect move result=ok
when to=init from!=reset|init: expect a state=$from
when to=rtr from!=init: expect move result=refused
when to=rts from!=rtr|rts: expect move result=refused
when to=sqd from!=rts: expect move result=refused
when to=sqe: expect move result=refused
when to=sqd from=rts: expect a state=rts|sqd
when to=err from=reset: expect a state=reset|err
