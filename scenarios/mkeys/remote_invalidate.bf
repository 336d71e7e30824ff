badflow 1
# A send can invalidate an mkey that was created to allow it.
needs mkey, reg_mr_ex

a, b = pair
key = create_mkey pd=b mkey_flags=indirect|remote_invalidate
post_mkey b mkey=key
settle
before = post a op=write remote=key:0
r = post_recv b
post a op=send_inv invalidate=key.rkey
settle
after = post a op=write remote=key:0
settle
expect key result=ok
expect before status=success
expect r status=success wc_flags=with_inv
expect after status=rem_access_err
