badflow 1
# A window's rkey stops working once it is invalidated, bound again or freed.
vary how need type = local_inv mw2 2, send_inv mw2 2, freed mw2 2, rebound mw1 1, emptied mw1 1, never_bound mw2 2
vary op = write, read
vary api = post_send, wr
needs $need
when api=wr: needs wr_api

a, b = pair
memory = reg_mr pd=b
window = alloc_mw pd=b mw_type=$type
when how!=never_bound: post_bind b mw=window mr=memory len=128
settle
when how=local_inv: post b api=$api op=local_inv invalidate=window.rkey
when how=send_inv: r = post_recv b
when how=send_inv: post a api=$api op=send_inv invalidate=window.rkey
when how=freed: destroy window
when how=rebound: post_bind b mw=window mr=memory len=128
when how=emptied: post_bind b mw=window mr=memory len=0
settle
when how=rebound|emptied: w = post a api=$api op=$op remote=memory:0:window.old_rkey
when how!=rebound|emptied: w = post a api=$api op=$op remote=memory:0:window.rkey
settle
when how=send_inv: expect r wc_flags=with_inv invalidate=window.rkey
expect w status=rem_access_err unchanged=yes
