badflow 1
# After a RESET with a receive posted, each new receive completes with its own wr_id.
needs efa

a, b = pair
repeat 2: post_recv b
post a
settle
connect a b
repeat 2: post_recv b
repeat 2: post a
