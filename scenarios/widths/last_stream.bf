badflow 1
# A DC request names its stream with all of its bits, and the next one in that slot names none.
needs dci_streams, model

a, b = pair type=dc log_streams=4 max_send_wr=1
repeat 8
  named = post a op=write stream=15
  poll a
end
repeat 8
  plain = post a op=write
  poll a
end
expect named status=success
expect plain status=success
