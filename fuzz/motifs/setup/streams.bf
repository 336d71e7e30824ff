badflow 1
# Requests on the streams of a DC initiator, one of which may fail.
needs dci_streams
vary stream = 0, 1, 3

a, b = pair type=dc log_streams=2 log_errored=1
y = reg_mr pd=b
repeat $few: post a op=write len=$len stream=$stream
when maybe=yes: post a op=write stream=1 remote=y:0:y.rkey+1
include pause
when maybe=yes: reset_stream a stream=1
post a op=read stream=$stream
