badflow 1
# Inline sends of changing lengths, so that one lies across the end of the ring.
weight 3
vary count = 9, 17, 33
vary bytes = i, i*3+1, a.max_inline
vary sges = 1, 2

a, b = pair
repeat $count
	post_recv b len=512
	post a api=$api flags=signaled|inline len=$bytes sges=$sges
	settle
end
