badflow 1
# Inline lengths that are huge, or whose sum wraps, are refused before anything is copied.
vary api = post_send, wr
vary sum list = 2_16 "sge=big:0:2^16+8", 2_31 "sge=big:0:2^31", 2_32 "sge=big:0:2^32-1", \
  wraps "sge=big:0:16 sge=big:16:2^32-8"
when api=wr: needs wr_api

a, b = pair
big = reg_mr pd=a len=2^32+4096
post_recv b
w = post a api=$api $list flags=signaled|inline
settle
expect w result=refused
