badflow 1
# Data goes through an mkey with a signature, which may then be changed.
weight 7
needs signature
vary then = stop, check, change
vary keeps_layout layout = yes layout=keep, no len=$signed_len
vary change new_signature = new $signature, reset reset_sig=yes, none ""

a, b = pair
k = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=k $signature len=$signed_len
settle
include use_mkey
settle
check_mkey k
when then=change: post_mkey a mkey=k $layout $new_signature
when then=change: include use_mkey
when then=change: settle
when then=check|change: check_mkey k
