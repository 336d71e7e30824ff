badflow 1
# Of good, bad and good, the first succeeds, the second names its fault and the third is flushed.
needs rc, !iwarp
vary api = post_send, wr
vary how = singly, batch
vary op = write, read, fetch_add
vary fault args status = lkey "sge=near:0:8:gone.lkey" loc_prot_err, range "sge=near:near.end-4:8" loc_prot_err, \
  rkey "len=8 remote=far:0:gone.rkey" rem_access_err, far "len=8 remote=far:far.end" rem_access_err
when api=wr: needs wr_api
when op=fetch_add: needs atomic

a, b = pair scatter=off
near = reg_mr pd=a
far = reg_mr pd=b
gone = reg_mr pd=b
destroy gone
when how=batch: batch a api=$api
when how=batch: w1 = post a op=write
when how=batch: w2 = post a op=$op $args
when how=batch: w3 = post a op=write
when how=batch: end
when how=singly: w1 = post a api=$api op=write
when how=singly: w2 = post a api=$api op=$op $args
when how=singly: w3 = post a api=$api op=write
settle
expect w1 status=success data=w1
expect w2 status=$status
expect w3 status=wr_flush_err
expect a state=err
