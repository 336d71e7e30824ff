badflow 1
# An MR on device memory is reached from zero, at its own offset in that memory.
needs dm
vary use = write, read, send, receive, fetch_add, mkey, beyond, no_right
when use=fetch_add: needs atomic, virtual
when use=mkey: needs mkey

a, b = pair scatter=off
choose dm_start=3 distinct_rkeys=yes
chip = alloc_dm len=5000 log_align=3 side=peer
when use!=no_right: theirs = reg_dm_mr chip pd=b offset=4000 len=256
when use=no_right: theirs = reg_dm_mr chip pd=b access=zero_based|local_write|remote_read
when use=write|read|fetch_add: w = post a op=$use remote=theirs:192
when use=send: r = post_recv a
when use=send: w = post b sge=theirs:192:64
when use=receive: r = post_recv b sge=theirs:192:64
when use=receive: w = post a
when use=mkey: key = create_mkey pd=b
when use=mkey: post_mkey b mkey=key sge=theirs:128:32 sge=theirs:0:32
when use=mkey: settle
when use=mkey: w = post a op=write remote=key:0
when use=beyond: w = post a op=write remote=theirs:193
when use=no_right: w = post a op=write remote=theirs:0
settle
when use=write|read|mkey: expect w status=success data=w
when use=fetch_add: expect w status=success
when use=send|receive: expect r status=success data=w
when use=beyond|no_right: expect w status=rem_access_err unchanged=yes
