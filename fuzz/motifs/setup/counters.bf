badflow 1
# A pair whose operations are counted.
weight 3
needs counters
vary memory = own, address, dmabuf, unmapped
vary kinds_row kinds = send send, recv recv, local send|write|read, remote recv|remote_write|remote_read
vary tally = successes, errors

c = create_counter success_memory=$memory
a, b = pair state=init peer_state=init
attach_counter a counter=c counted=$kinds
when maybe=yes: attach_counter b counter=c counted=$kinds
connect a b
include traffic
when maybe=yes: update_counter c tally=$tally tally_value=dev.max_tally
when maybe=yes: include failing_request
include traffic
settle
read_counter c
read_counter c tally=errors
