badflow 1
# One batch fills the send queue.
weight 3
needs read

a, b = pair
batch a api=$api $finish
	repeat a.max_send_wr$around: post a op=$one_sided
end
include traffic
include pause
