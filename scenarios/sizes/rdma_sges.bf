badflow 1
# A read or write gathers and scatters lists of unequal elements, up to the QP's limit.
needs rc
vary api = post_send, wr
vary op = write, read
vary sges = 1, 2, 3, 5, 6
vary len = 6, 31, 32, 33, 1000
when api=wr: needs wr_api
when op=read sges!=1: needs !iwarp

a, b = pair max_send_sge=6
w = post a api=$api op=$op len=$len sges=$sges
settle
expect w status=success data=w
