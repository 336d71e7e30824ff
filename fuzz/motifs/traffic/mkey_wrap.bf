badflow 1
# An mkey is configured over and over, until the ring wraps.
weight 3
needs mkey
vary count = $few, a.max_send_wr, a.max_send_wr+1

a, b = pair
k = create_mkey pd=a max_entries=16
repeat $count
	include mkey_layout
	when maybe=yes: post a op=local_inv invalidate=k.lkey
	when maybe=yes: settle
end
settle
include use_mkey
