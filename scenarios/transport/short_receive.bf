badflow 1
# A message one byte longer than its receive fails at both ends, and writes nothing past the buffer.
vary api = post_send, wr
vary len = 1, 16, 32, 64, 2000
vary fit extra = exact 0, short 1
vary sges = 1, 2
vary scatter = off, default
when api=wr: needs wr_api
when scatter=off: needs scatter_to_cqe

a, b = pair scatter=$scatter
r = post_recv b len=$len sges=$sges
w = post a api=$api len=$len+$extra
settle
when fit=exact: expect r status=success byte_len=$len data=w
when fit=short: expect r status=loc_len_err if=rc
when fit=short: expect w status=rem_inv_req_err unless=iwarp|scatter_to_cqe
when fit=short scatter=off: expect w status=rem_inv_req_err
when fit=short len=64|2000: expect w status=rem_inv_req_err unless=iwarp
# A payload that travels in the CQE may be acknowledged before the library finds it too long.
when fit=short: expect w status=rem_inv_req_err|success unless=iwarp
