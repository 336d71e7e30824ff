badflow 1
# Only an RC or UC QP in RTS takes a UDP source port, and then has it.
needs devx, model
vary type result = rc ok, uc ok, ud eopnotsupp, xrc eopnotsupp, dc eopnotsupp
vary stop = no, yes
omit stop=yes type!=rc

when stop=no: a, b = pair type=$type
when stop=yes: a, b = pair state=rtr
set = set_udp_sport a udp_sport=0xfe12
seen = devx_query a
choose fail_command=1
lost = set_udp_sport a udp_sport=0xc001
choose fail_command=0
devx_query a
when stop=no: expect set result=$result
when stop=no type=rc|uc: expect seen udp_sport=0xfe12
when stop=yes: expect set result=eopnotsupp
expect lost result=refused
