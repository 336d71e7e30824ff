badflow 1
# A memcpy may touch the first and the last byte of its MRs, and not one byte more.
needs memcpy
vary end = from, to
vary edge start len = whole 0 1000, last 999 1, before -1 8, beyond 993 8, longer 0 1001, wrap memory.wrap-4 8

a, b = pair
memory = reg_mr pd=a len=1000
copy = post_memcpy a len=$len $end=memory:$start
settle
when edge=whole|last: expect copy status=success data=copy
when edge!=whole|last: expect copy status=loc_prot_err
expect_bytes memory:-32:32 unchanged=yes
expect_bytes memory:memory.end:32 unchanged=yes
