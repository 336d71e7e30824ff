badflow 1
# An rkey that was never issued, or has been deregistered, gives a remote access error.
needs !iwarp
vary api = post_send, wr
vary op need len = write write 64, write_imm write 64, read read 64, cmp_swap atomic 8, fetch_add atomic 8
vary key value = good theirs.rkey, stale gone.rkey, tag theirs.rkey+1, index theirs.rkey+0x7700
vary type = reliable, devx
omit type=devx api=wr
needs $need
when api=wr: needs wr_api
when api=post_send: needs !efa

a, b = pair type=$type
mine = reg_mr pd=a
gone = reg_mr pd=b
theirs = reg_mr pd=b
when op=write_imm: post_recv b sge=theirs:2048:64
destroy gone
when type=reliable: w = post a api=$api op=$op sge=mine:0:$len remote=theirs:0:$value
when type=devx: w = post a op=$op sge=mine:0:$len remote=theirs:0:$value
settle
when key=good: expect w status=success data=w
when key!=good: expect w status=rem_access_err unchanged=yes
when key!=good: expect a state=err if=rc
