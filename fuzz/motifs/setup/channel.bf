badflow 1
# Completion events, solicited or not.
weight 4
needs channel
vary count = 1, 2, 5
vary is_picky arming = no "", yes solicited_only=yes
vary is_solicited flags needs = no "" "", yes flags=signaled|solicited rc

n = create_channel
q = create_cq channel=n $cq_size $cq_kind
when maybe=yes: modify_cq q cq_count=2 cq_period=8
a, b = pair cq=q peer_cq=q
repeat $count
	arm_cq q $arming
	post_recv b
	post a $flags
	get_cq_event n ack=$maybe
	include poll_cq
end
when maybe=yes: destroy n
