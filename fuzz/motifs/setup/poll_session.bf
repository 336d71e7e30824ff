badflow 1
# Requests are posted inside a poll session, which may meet an error.
weight 5
needs cq_ex

q = create_cq via=ex
a, b = pair type=$type cq=q peer_cq=q $send_depth $recv_depth $scatter
repeat $few
	include traffic
end
when maybe=yes: include failing_request
start_poll q
repeat $few
	when maybe=yes: include traffic
	next_poll q
end
end_poll q
include traffic
include poll_cq
