badflow 1
# A remote request may reach the first and the last byte of an MR, and not one byte more.
needs !iwarp
vary api = post_send, wr
vary op need = write write, write_imm write, read read
vary edge start len = whole 0 1000, last theirs.end-1 1, before -1 8, beyond theirs.end-7 8, \
  outside theirs.end 1, longer 0 1001, wrap theirs.wrap-4 8, far 2^32 8
vary offset = 0, 13
needs $need
when api=wr: needs wr_api
when api=post_send: needs !efa

a, b = pair
theirs = reg_mr pd=b len=1000 offset=$offset
when op=write_imm: post_recv b
w = post a api=$api op=$op len=$len remote=theirs:$start
settle
when edge=whole|last: expect w status=success data=w
when edge!=whole|last: expect w status=rem_access_err
expect_bytes theirs:-32:32 unchanged=yes
expect_bytes theirs:theirs.end:32 unchanged=yes
