badflow 1
# An mkey grants only the rights that it was configured with.
needs mkey, atomic
vary builder = legacy, configure
vary op len = write 16, read 16, fetch_add 8
vary rights access = none none, write "local_write|remote_write", read remote_read, atomic "local_write|remote_atomic"

a, b = pair scatter=off
key = create_mkey pd=b
post_mkey b mkey=key builder=$builder access=$access len=64
settle
w = post a op=$op len=$len remote=key:0
settle
when op=write rights=write: expect w status=success data=w
when op=read rights=read: expect w status=success data=w
when op=fetch_add rights=atomic: expect w status=success
when op=write rights!=write: expect w status=rem_access_err unchanged=yes
when op=read rights!=read: expect w status=rem_access_err unchanged=yes
when op=fetch_add rights!=atomic: expect w status=rem_access_err unchanged=yes
