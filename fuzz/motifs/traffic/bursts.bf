badflow 1
# Several bursts of requests.
weight 2
vary bursts = 3, 5, 9

a, b = pair
repeat $bursts
	repeat $few
		include traffic
	end
	settle
end
