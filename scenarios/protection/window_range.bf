badflow 1
# A window reaches its own first and last byte, and none of the MR around it.
vary kind need type api = one mw1 1 bind_mw, two mw2 2 post_send, two_wr mw2 2 wr
vary op = write, read
vary edge start len = whole 0 128, last 127 1, before -1 8, beyond 121 8, outside 128 1
needs $need
when kind=two_wr: needs wr_api

a, b = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=$type
post_bind b api=$api mw=window mr=memory offset=64 len=128
settle
w = post a op=$op len=$len remote=window:$start
settle
when edge=whole|last: expect w status=success data=w
when edge!=whole|last: expect w status=rem_access_err
expect_bytes memory:0:64 unchanged=yes
expect_bytes memory:192:64 unchanged=yes
