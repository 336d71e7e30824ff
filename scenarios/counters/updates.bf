badflow 1
# Each of a counter's values is set and raised on its own, and wraps after the largest.
needs counters
vary tally other = successes errors, errors successes
vary memory = own, address, dmabuf, unmapped

query_counters
c = create_counter success_memory=$memory error_memory=$memory
update_counter c tally=$other tally_value=77
update_counter c tally=$tally tally_value=5
update_counter c tally=$tally tally_value=0x10002 adds=yes
sum = read_counter c tally=$tally
update_counter c tally=$tally tally_value=dev.max_tally
read_counter c tally=$tally
update_counter c tally=$tally tally_value=2^32+1
update_counter c tally=$tally tally_value=3 adds=yes
read_counter c tally=$tally
read_counter c tally=$other
when memory!=unmapped: expect sum tally_value=0x10007 if=virtual
when memory=unmapped: expect sum result=eopnotsupp
