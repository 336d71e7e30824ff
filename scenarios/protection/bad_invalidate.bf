badflow 1
# A key that is no window's cannot be invalidated, from near or far.
needs mw2
vary op = local_inv, send_inv
vary key value = region memory.rkey, unknown memory.rkey+0x7700
vary api = post_send, wr
when api=wr: needs wr_api

a, b = pair
when op=local_inv: memory = reg_mr pd=a
when op=send_inv: memory = reg_mr pd=b
post_recv b
w = post a api=$api op=$op invalidate=$value
settle
expect w completions=1
