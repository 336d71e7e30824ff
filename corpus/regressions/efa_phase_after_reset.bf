badflow 1
# After a RESET, the send queue starts again with its first phase.
needs efa, virtual

a, b = pair
repeat a.max_send_wr: post a
connect a b
post a
