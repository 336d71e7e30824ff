badflow 1
# A remote request works only with its own right on the MR, whatever other rights that has.
needs !iwarp
vary api = post_send, wr
vary op need len = write write 64, read read 64, cmp_swap atomic 8, fetch_add atomic 8
vary rights access has = none none "", local local_write "", write "local_write|remote_write" write, \
  read remote_read read, atomic "local_write|remote_atomic" atomic
needs $need
needs $has
when api=wr: needs wr_api
when api=post_send: needs !efa

a, b = pair
theirs = reg_mr pd=b access=$access
w = post a api=$api op=$op len=$len remote=theirs:0
settle
when op=write rights=write: expect w status=success data=w
when op=write rights!=write: expect w status=rem_access_err unchanged=yes
when op=read rights=read: expect w status=success data=w
when op=read rights!=read: expect w status=rem_access_err unchanged=yes
when op=cmp_swap|fetch_add rights=atomic: expect w status=success data=w
when op=cmp_swap|fetch_add rights!=atomic: expect w status=rem_access_err unchanged=yes
