badflow 1
# Attaching a counter for a kind of operation that does not exist is refused.
needs counters

c = create_counter
a = create_qp
attach_counter a counter=c unknown=ops
