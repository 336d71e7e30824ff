badflow 1
# A null MR gives zeros and discards what it is given, beside SGEs of real memory.
needs null_mr
vary len = 8, 1000
vary use = gather, receive, shared_receive, read
omit use=shared_receive len=8

when use=shared_receive: shared = create_srq side=peer max_sge=3
when use=shared_receive: a, b = pair srq=shared max_send_sge=3
when use!=shared_receive: a, b = pair max_send_sge=3 max_recv_sge=3 scatter=on
mine = reg_mr pd=a
theirs = reg_mr pd=b
when use=gather|read: null = alloc_null_mr pd=a
when use!=gather|read: null = alloc_null_mr pd=b
when use=gather: w = post a op=write sge=mine:0:8 sge=null:0:$len sge=mine:8:8 remote=theirs:0
when use=read: w = post a op=read sge=mine:0:8 sge=null:0:$len sge=mine:8:8 remote=theirs:0
when use=receive: post_recv b sge=theirs:0:8 sge=null:0:$len sge=theirs:8:8
when use=shared_receive: post_recv shared sge=theirs:0:8 sge=null:0:$len sge=theirs:8:8
when use!=gather|read: w = post a sge=mine:0:$len+16
again = rereg_mr null access=local_write
settle
expect w status=success
expect again rereg_code=input
expect_bytes null:0:$len unchanged=yes
when use=gather: expect_bytes theirs:8:$len byte=0
when use=read: expect_bytes mine:8:8 same_as=theirs:$len+8
when use!=gather|read: expect_bytes theirs:8:8 same_as=mine:$len+8
