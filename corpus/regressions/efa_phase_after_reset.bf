badflow 1
# After a RESET, the send queue starts again with its first phase.
needs efa

a, b = pair
repeat a.max_send_wr
  post_recv b
  post a
  settle
end
connect a b
post_recv b
post a
