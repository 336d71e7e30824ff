badflow 1
# A request that waits behind a retried send is not carried out once for each retry.
needs rc !iwarp
vary next need = write write, fetch_add atomic, window1 mw1, window2 mw2
needs $need

a, b = pair type=rc rnr_retry=6 rnr_timer=24
memory = reg_mr pd=a
when next=window1: window = alloc_mw pd=a mw_type=1
when next=window2: window = alloc_mw pd=a mw_type=2
w = post a
when next=write|fetch_add: post a op=$next
when next=window1|window2: post_bind a mw=window mr=memory len=64
settle
expect w status=rnr_retry_exc_err
