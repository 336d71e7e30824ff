badflow 1
# An mkey that gets a new tag is reached by its new key, and no longer by the old one.
needs mkey, reg_mr_ex, virtual
vary builder = configure, legacy
vary tag = 1, 0xff

a, b = pair
key = create_mkey pd=b mkey_flags=indirect|update_tag
post_mkey b mkey=key builder=$builder key_tag=0x80
settle
first = post a op=write remote=key:0
settle
post_mkey b mkey=key builder=$builder key_tag=$tag
settle
second = post a op=write remote=key:0
stale = post a op=write remote=key:0:key.old_rkey
settle
expect key result=ok
expect first status=success data=first
expect second status=success
expect stale status=rem_access_err
