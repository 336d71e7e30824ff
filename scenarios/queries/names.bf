badflow 1
# Each value of an enumeration has a string that describes it, and any other number has some string.
vary of = wc_status, event_type, port_state, node_type, wr_opcode

repeat 40: convert ${of}_str input=i-4
convert ${of}_str input=2^31-1
last = convert ${of}_str input=2^31
expect last result=ok
