badflow 1
# A request that fails counts as an error, for a counter that two QPs share.
needs counters, write
vary memory = own, address, dmabuf

c = create_counter error_memory=$memory
a, b = pair state=init peer_state=init
attach_counter a counter=c counted=write|send
attach_counter b counter=c counted=write
connect a b
mr = reg_mr pd=b
repeat 2: post b op=write
post a op=write remote=mr:0:mr.rkey+1
settle
successes = read_counter c
errors = read_counter c tally=errors
expect successes tally_value=2 if=virtual
expect errors tally_value=1 if=virtual
