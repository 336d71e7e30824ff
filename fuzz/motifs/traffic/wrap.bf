badflow 1
# Requests one at a time, until a ring is about to wrap or has wrapped.
weight 5
vary depth = a.max_send_wr, b.max_recv_wr
vary beyond = -1, +1, *2+1
vary wait = poll, settle

a, b = pair
repeat $depth$beyond
	include traffic
	when wait=poll: poll a
	when wait=poll: poll b
	when wait=settle: settle
end
include traffic
