badflow 1
# A small CQ is filled, or overrun.
weight 3
vary size = 1..4
vary is_extended via needs = no "" "", yes via=ex cq_ex
vary beyond = +0, +1, *2+2

q = create_cq cqe=$size $via
a, b = pair cq=q
repeat q.cqe$beyond
	include traffic
end
settle poll=no
include poll_cq
