badflow 1
# A counter counts the operations that it is attached for, and no others.
needs counters, read, write
vary kind qp wanted = send a 1, recv b 1, read a 2, remote_read b 2, write a 3, remote_write b 3
vary memory = own, address, dmabuf

c = create_counter success_memory=$memory
a, b = pair state=init peer_state=init
attach_counter $qp counter=c counted=$kind
connect a b
post_recv b
post a
repeat 2: post a op=read
repeat 3: post a op=write
settle
successes = read_counter c
errors = read_counter c tally=errors
expect successes tally_value=$wanted if=virtual
expect errors tally_value=0
