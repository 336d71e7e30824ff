badflow 1
# An SRQ is filled and drained several times, perhaps past its limit.
weight 6
needs srq
vary depth = 1..4, 8, 16
vary max_sge = 1..4
vary transport weight needs = rc 2 "", ud 1 ud
vary limit = 1, 2, s.max_wr
vary rounds = 1..3
vary receives = $few, s.max_wr, s.max_wr+1
vary sges weight = 1 2, 2 1, s.max_sge 1
vary sends = $few, s.max_wr

s = create_srq max_wr=$depth max_sge=$max_sge
a, b = pair srq=s type=$transport
when maybe=yes: modify_srq s limit=$limit
repeat $rounds
	repeat $receives: post_recv s len=$len+40 sges=$sges
	repeat $sends: post a api=$api len=$len
	settle
end
query_srq s
