badflow 1
# A message above the device's limit fails, also when its length wraps at 2^32.
vary api = post_send, wr
vary op need = send "", write write, read read
vary sum list = over "sge=near:0:dev.max_rdma+1", most "sge=near:0:2^32-1", \
  wraps_to_zero "sge=near:0:2^31 sge=near:0:2^31", wraps "sge=near:0:2^32-8 sge=near:0:72"
needs $need
when api=wr: needs wr_api
when api=post_send op!=send: needs !efa
when sum=wraps|wraps_to_zero op!=send: needs !efa

a, b = pair
near = reg_mr pd=a len=2^32+4096
far = reg_mr pd=b len=2^32+4096
r = post_recv b sge=far:0:4096
w = post a api=$api op=$op $list remote=far:0
settle
expect_bytes far:far.end-64:64 unchanged=yes
when op!=send: expect w unchanged=yes
