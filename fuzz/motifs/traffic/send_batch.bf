badflow 1
# A batch of requests, of which the second may be refused.
weight 5
vary kind second = \
	inline "len=$short_len flags=signaled|inline",
	refused sges=a.max_send_sge+1,
	one_sided op=$one_sided

a, b = pair
repeat 3: post_recv b len=4200
batch a api=$api $finish
	post a len=$len
	post a $second
	when maybe=yes: post a len=$short_len
end
include traffic
include pause
