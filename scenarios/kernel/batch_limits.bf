badflow 1
# A full send queue that is posted at once arrives, whatever EFA allows for one doorbell.
needs virtual, efa
vary batch = 1, 3, 6, 65
vary minimum = 0, 2
vary api = post_send, wr

choose tx_batch=$batch min_sq_shift=$minimum
open_device
a, b = pair max_send_wr=1 max_recv_wr=128
repeat 2
  repeat a.max_send_wr: r = post_recv b
  batch a api=$api
    repeat a.max_send_wr: w = post a
  end
  settle
end
expect w status=success
expect r status=success
