badflow 1
# A QP keeps its port of a bond if the new one does not exist, the QP is not in RTS, or a command fails.
needs devx, lag, model
vary fault = none, zero, third, state, first_command, second_command, third_command

devx_general general=query_lag
when fault!=state: a, b = pair
when fault=state: a, b = pair state=rtr
set_lag_port a lag_port=1
before = query_lag_port a
when fault=first_command: choose fail_command=1
when fault=second_command: choose fail_command=2
when fault=third_command: choose fail_command=3
when fault=zero: set = set_lag_port a lag_port=0
when fault=third: set = set_lag_port a lag_port=3
when fault!=zero|third: set = set_lag_port a lag_port=2
after = query_lag_port a
when fault=none: expect after lag_port=2
when fault!=none: expect set result=refused
when fault!=none: expect after lag_port=before.lag_port
