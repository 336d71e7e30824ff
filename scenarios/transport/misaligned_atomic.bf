badflow 1
# An atomic whose remote address is not a multiple of eight is an invalid request.
needs atomic
vary api = post_send, wr
vary op = cmp_swap, fetch_add
vary offset = 0, 1, 4, 7, 8
when api=wr: needs wr_api

a, b = pair
theirs = reg_mr pd=b
w = post a api=$api op=$op remote=theirs:$offset
settle
when offset=0|8: expect w status=success data=w
when offset!=0|8: expect w status=rem_inv_req_err unless=rxe
when offset!=0|8: expect_bytes theirs:0:32 unchanged=yes
