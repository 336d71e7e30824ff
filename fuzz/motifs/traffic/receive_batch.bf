badflow 1
# A batch of receives that may overfill its queue, or end in one that is refused.
weight 2
vary count = $few, b.max_recv_wr, b.max_recv_wr+1

a, b = pair
batch b
	repeat $count: post_recv b len=$len+40
	when maybe=yes: post_recv b sges=b.max_recv_sge+1
end
include message
include pause
