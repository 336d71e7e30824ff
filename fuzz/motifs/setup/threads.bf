badflow 1
# Threads post, poll, create and stop QPs around one CQ that holds completions.
weight 3
vary schedule = 1..200
vary switches = 0..4
vary one first = send "post a", receive "post_recv b", poll "poll q", peer_poll "poll b", create "create_qp cq=q"
vary two second = send "post a", other_send "post c", receive "post_recv b", poll "poll q",
	destroy "destroy c", reset "modify_qp c state=reset", create "create_qp cq=q"

q = create_cq $cq_kind
a, b = pair cq=q $send_depth
c, d = pair cq=q
repeat $few
	post_recv b
	post_recv d
	post a
	post c
end
when maybe=yes: settle poll=no
parallel schedule=$schedule switches=$switches
	repeat $few: $first
	$second
	when maybe=yes: poll q count=$few
end
post_recv b
post a
