badflow 1
# The pair is connected again with its completions not yet polled.
weight 2
vary wait statement = none "", step step, no_poll "settle poll=no"

a, b = pair
$statement
connect a b
repeat $few
	include traffic
end
