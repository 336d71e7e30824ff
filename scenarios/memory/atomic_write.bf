badflow 1
# An atomic write stores its 8 bytes at an aligned address within an MR that may be written.
needs flush
vary fault start rights = none 248 |remote_write, range 256 |remote_write, \
  misaligned 4 |remote_write, rights 0 |remote_atomic

a, b = pair
theirs = reg_mr pd=b len=256 access=local_write$rights
w = post_atomic_write a remote=theirs:$start number=0x1122334455667788
settle
when fault=none: expect w status=success opcode=atomic_write
when fault=none: expect_bytes theirs:248:8 number=0x1122334455667788
when fault=range|rights: expect w status=rem_access_err
when fault=misaligned: expect w status=rem_inv_req_err
