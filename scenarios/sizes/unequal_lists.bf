badflow 1
# A message crosses from any gather list to any scatter list with every byte in place.
vary api = post_send, wr
vary gather from = short_long "sge=near:0:8 sge=near:100:24", long_short "sge=near:0:24 sge=near:100:8", \
  empty_first "sge=near:0:0 sge=near:100:32", empty_last "sge=near:0:32 sge=near:100:0", \
  overlapping "sge=near:0:16 sge=near:8:16", large "sge=near:0:8 sge=near:100:200"
vary scatter to = one "sge=far:0:256", tiny_first "sge=far:0:1 sge=far:300:255", \
  empty_first "sge=far:0:0 sge=far:300:256", backwards "sge=far:600:20 sge=far:0:236"
vary copy flags = dma signaled, inline "signaled|inline"
omit gather=large copy=inline
when api=wr: needs wr_api

a, b = pair
near = reg_mr pd=a
far = reg_mr pd=b
r = post_recv b $to
w = post a api=$api $from flags=$flags
settle
expect w status=success
expect r status=success data=w
