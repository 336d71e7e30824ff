badflow 1
# A request is posted while the send queue is drained.
weight 2
needs rc
vary notifies with = no "", yes with=sqd_notify

a, b = pair
modify_qp a state=sqd $with
include traffic
include pause
modify_qp a state=rts
