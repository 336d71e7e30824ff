badflow 1
# A remote request works only with its own right on the responder's QP.
needs rc, !iwarp
vary api = post_send, wr
vary op need len = write write 64, read read 64, fetch_add atomic 8
vary rights access = none none, write remote_write, read remote_read, atomic remote_atomic
needs $need
when api=wr: needs wr_api

a, b = pair access=$access
w = post a api=$api op=$op len=$len
settle
when op=write rights=write: expect w status=success data=w
when op=read rights=read: expect w status=success data=w
when op=fetch_add rights=atomic: expect w status=success data=w
when op=write rights!=write: expect w status=rem_inv_req_err|rem_access_err unchanged=yes
when op=read rights!=read: expect w status=rem_inv_req_err|rem_access_err unchanged=yes
when op=fetch_add rights!=atomic: expect w status=rem_inv_req_err|rem_access_err unchanged=yes
