badflow 1
# Takes the work of `a` or `b` away.
vary how weight = destroy 2, reset 1, err 1, reconnect 1

when how=destroy: destroy $either_qp
when how=reset|err: modify_qp $either_qp state=$how
when how=reconnect: connect a b
