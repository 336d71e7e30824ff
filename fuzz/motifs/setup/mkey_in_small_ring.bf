badflow 1
# The long WQEs of an mkey fill a small send queue.
weight 3
needs mkey
vary depth = 1, 2, 4, 8, 16
vary limit inline weight = default "" 4, 0 max_inline=0 1, 64 max_inline=64 1,
	128 max_inline=128 1, 512 max_inline=512 1
vary entries = 4, 16, 32
vary can_sign flags needs = no "" "", yes mkey_flags=indirect|signature signature
vary count = $few, a.max_send_wr
vary configure needs = layout "", signature signature

a, b = pair max_send_wr=$depth $inline
k = create_mkey pd=a max_entries=$entries $flags
repeat $count
	when configure=layout: include mkey_layout
	when configure=signature: post_mkey a mkey=k $signature len=$signed_len
end
