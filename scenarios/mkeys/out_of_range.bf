badflow 1
# An mkey reaches the first and the last byte of its layout, and not one byte more.
needs mkey
vary layout = list, interleaved
vary builder = legacy, configure
vary use owner status = send a loc_prot_err, receive b loc_prot_err, write b rem_access_err, read b rem_access_err
vary edge start len = whole 0 key.len, last key.end-1 1, seam 7 2, longer 0 key.len+1, outside key.end 1, \
  before -1 2, far_longer 0 100
vary api = post_send, wr
when layout=list builder=legacy use=send edge=far_longer api=wr: mirrors test_mkey_list_bad_flow

a, b = pair scatter=off
memory = reg_mr pd=$owner
key = create_mkey pd=$owner
post_mkey $owner mkey=key builder=$builder layout=$layout sge=memory:0:8 sge=memory:64:8 skip=2 rounds=3
settle
when use=send: post_recv b len=128
when use=send: w = post a api=$api sge=key:$start:$len
when use=receive: w = post_recv b sge=key:$start:$len
when use=receive: post a api=$api len=$len
when use=write|read: w = post a api=$api op=$use len=$len remote=key:$start
settle
when edge=whole|last|seam: expect w status=success
when edge=whole|last|seam use=write|read: expect w data=w
when edge!=whole|last|seam: expect w status=$status
expect_bytes memory:8:2 unchanged=yes
expect_bytes memory:92:128 unchanged=yes
