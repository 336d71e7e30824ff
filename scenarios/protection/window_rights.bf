badflow 1
# A window grants only its own rights, whatever those of the MR under it.
vary kind need = 1 mw1, 2 mw2
vary op len = write 64, read 64, fetch_add 8
vary rights access = none none, write remote_write, read remote_read, atomic remote_atomic
needs $need, atomic

a, b = pair
memory = reg_mr pd=b access=local_write|mw_bind
window = alloc_mw pd=b mw_type=$kind
post_bind b mw=window mr=memory offset=64 len=128 access=$access
settle
w = post a op=$op len=$len remote=window:0
settle
when op=write rights=write: expect w status=success data=w
when op=read rights=read: expect w status=success data=w
when op=fetch_add rights=atomic: expect w status=success data=w
when op=write rights!=write: expect w status=rem_access_err unchanged=yes
when op=read rights!=read: expect w status=rem_access_err unchanged=yes
when op=fetch_add rights!=atomic: expect w status=rem_access_err unchanged=yes
