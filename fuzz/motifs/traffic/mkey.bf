badflow 1
# An mkey is configured and used, and perhaps invalidated and used again.
weight 6
needs mkey
vary entries = 1, 4, 8, 16
vary again = no, yes

a, b = pair
k = create_mkey pd=a max_entries=$entries
include mkey_layout
include pause
include use_mkey
include pause
when again=yes: post a op=local_inv invalidate=k.lkey
when again=yes maybe=yes: include mkey_layout
when again=yes: include use_mkey
