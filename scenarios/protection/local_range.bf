badflow 1
# An SGE may cover the first and the last byte of its MR, and not one byte more.
vary api = post_send, wr
vary use need = send "", write write, read read, receive ""
vary edge span = whole "0:mine.len", last "mine.end-100:100", before "-1:100", beyond "mine.end-99:100", \
  outside "mine.end:100", longer "0:mine.len+1", wrap "mine.wrap-50:100"
vary offset = 0, 13
needs $need
when api=wr: needs wr_api
when api=post_send use=write|read: needs !efa

a, b = pair scatter=off
mine = reg_mr pd=a len=1000 offset=$offset
when use=send: post_recv b len=1024
when use!=receive: w = post a api=$api op=$use sge=mine:$span
when use=receive: w = post_recv a sge=mine:$span
when use=receive edge=whole: post b api=$api len=1000
when use=receive edge=longer: post b api=$api len=1001
when use=receive edge!=whole|longer: post b api=$api len=100
settle
when edge=whole|last: expect w status=success
when edge!=whole|last: expect w status=loc_prot_err
expect_bytes mine:-32:32 unchanged=yes
expect_bytes mine:mine.end:32 unchanged=yes
