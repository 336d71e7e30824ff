badflow 1
# An mkey that is created with several flags has each of them: it takes a new tag, and a send invalidates it.
needs virtual, mkey, reg_mr_ex
vary flags more = plain "", signature |signature
vary layout = list, interleaved

a, b = pair scatter=off
key = create_mkey pd=b mkey_flags=indirect|update_tag|remote_invalidate$more
post_mkey b mkey=key layout=$layout key_tag=0x5a flags=signaled|inline|fence
settle
before = post a op=write remote=key:0
r = post_recv b
post a op=send_inv invalidate=key.rkey
settle
after = post a op=write remote=key:0
settle
expect before status=success data=before
expect r status=success wc_flags=with_inv
expect after status=rem_access_err
