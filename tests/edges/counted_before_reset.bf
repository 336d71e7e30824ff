badflow 1
# A send that failed before a RESET counts as an error, though its completion is polled only afterwards.
vary tally = successes, errors

counter = create_counter
a, b = pair state=init peer_state=init
attach_counter a counter=counter
modify_qp a state=rtr
modify_qp a state=rts
post a
step
modify_qp a state=reset
settle
read_counter counter tally=$tally
