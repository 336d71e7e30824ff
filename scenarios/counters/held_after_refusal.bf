badflow 1
# A QP whose destroy has failed still holds its counter.
needs counters, virtual

tally = create_counter
a = create_qp
attach_counter a counter=tally counted=send|recv
choose fail_destroy=1
refused = destroy a
early = destroy tally
gone = destroy a
last = destroy tally
expect refused result=refused
expect early result=ebusy
expect gone result=ok
expect last result=ok
