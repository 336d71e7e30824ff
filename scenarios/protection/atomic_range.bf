badflow 1
# An atomic needs all of its eight bytes inside the MR.
needs atomic
vary api = post_send, wr
vary op = cmp_swap, fetch_add
vary edge len start = first 64 0, last 64 56, outside 64 64, cut 60 56, before 64 -8
when api=wr: needs wr_api

a, b = pair
theirs = reg_mr pd=b len=$len
w = post a api=$api op=$op remote=theirs:$start
settle
when edge=first|last: expect w status=success data=w
when edge!=first|last: expect w status=rem_access_err
when edge!=first|last: expect_bytes theirs:-8:80 unchanged=yes
