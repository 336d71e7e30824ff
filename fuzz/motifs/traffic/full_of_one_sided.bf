badflow 1
# The send queue is filled, and used again.
weight 4
needs read
vary wait statement = none "", step step, poll "poll a"

a, b = pair
repeat a.max_send_wr$around: post a api=$api op=$one_sided
$statement
include traffic
include pause
