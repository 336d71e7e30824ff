badflow 1
# Tags that messages find, miss or race with.
weight 4
needs tag_matching
vary places = 1, 2, 4
vary operations = 2, 4, 16
vary sought = 1, 2
vary header = eager, rendezvous, no_tag
vary is_wide size = no "", yes cqe_size=128
vary counts count = no "", yes unexpected=1

q = create_cq readers=byte_len|qp_num|tm_info $size side=peer
s = create_srq max_tags=$places max_ops=$operations cq=q side=peer
when is_wide=no: a, b = pair srq=s
when is_wide=yes: a = create_qp
when is_wide=yes: b = create_qp srq=s cq=q side=peer
when is_wide=yes: connect a b
repeat $few
	t = add_tag s len=$len signaled=$maybe $count
	include pause
	post_recv s len=$len+32
	post_recv a
	post a api=$api tmh=$header tag=$sought len=$len+32
	when maybe=yes: remove_tag t
	include poll_cq
end
when maybe=yes: destroy b
