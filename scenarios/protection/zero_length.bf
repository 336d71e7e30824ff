badflow 1
# A read or write of no bytes succeeds whatever its rkey and address.
needs rc, !iwarp
vary api = post_send, wr
vary op = write, write_imm, read
vary target place = good "theirs:0", stale "theirs:0:gone.rkey", outside "theirs:2^40"
when api=wr: needs wr_api

a, b = pair
gone = reg_mr pd=b
theirs = reg_mr pd=b
when op=write_imm: post_recv b sges=0
destroy gone
w = post a api=$api op=$op sges=0 remote=$place
settle
expect w status=success
