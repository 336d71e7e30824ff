badflow 1
# An lkey that was never issued, or has been deregistered, gives a local protection error.
vary api = post_send, wr
vary op need = send "", write write, read read
vary key value = good mine.lkey, stale gone.lkey, tag mine.lkey+1, index mine.lkey+0x7700
vary place first second = only "" "", later "sge=mine:512:16" "", earlier "" "sge=mine:512:16"
vary scatter = off, default
omit scatter=off place!=only
needs $need
when api=wr: needs wr_api
when api=post_send op!=send: needs !efa
when place!=only op!=send: needs !efa
when scatter=off: needs scatter_to_cqe

a, b = pair scatter=$scatter
gone = reg_mr pd=a
mine = reg_mr pd=a
far = reg_mr pd=b
post_recv b sge=far:0:256
destroy gone
w = post a api=$api op=$op $first sge=mine:0:64:$value $second remote=far:1024
settle
when key=good: expect w status=success
when key!=good: expect w status=loc_prot_err
when key!=good: expect_bytes mine:0:64 unchanged=yes
