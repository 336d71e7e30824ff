badflow 1
# An mkey is configured again, with a new tag or fewer setters, between two requests.
needs mkey
vary what change = low_tag key_tag=1, high_tag key_tag=0xff, layout setters=no_access, \
	nothing "setters=no_access layout=keep", reversed setters=access_last
vary is_stale key = no "", yes :k.old_rkey

a, b = pair
k = create_mkey pd=b mkey_flags=indirect|update_tag|remote_invalidate
post_mkey b mkey=k
settle
post a api=$api op=write remote=k:0
settle
post_mkey b mkey=k $change
settle
post a api=$api op=write remote=k:0$key
include pause
