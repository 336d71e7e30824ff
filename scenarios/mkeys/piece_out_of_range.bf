badflow 1
# A piece that reaches past its MR, or has a dead or foreign key, gives no access through the mkey.
needs mkey
vary fault piece = none "memory:4088:8", beyond "memory:4089:8", before "memory:-1:8", stale "gone:0:8", \
  foreign "foreign:0:8"
vary op = write, read
vary layout = list, interleaved

a, b = pair scatter=off timeout=8 retry=1
other = alloc_pd side=peer
memory = reg_mr pd=b
foreign = reg_mr pd=other
gone = reg_mr pd=b
key = create_mkey pd=b
destroy gone
post_mkey b mkey=key layout=$layout sge=memory:100:8 sge=$piece
settle
w = post a op=$op len=16 remote=key:0
settle
when fault=none: expect w status=success data=w
when fault!=none: expect w status=rem_access_err|rem_op_err|retry_exc_err
expect_bytes memory:memory.end:8 unchanged=yes
expect_bytes memory:-8:8 unchanged=yes
expect_bytes foreign:0:8 unchanged=yes
