badflow 1
# Each rate converts to its number and back, and what is no rate converts to none.
vary unit = mult, mbps

repeat 60
	n = convert rate_to_$unit input=i-4
	convert ${unit}_to_rate input=n.output
	convert ${unit}_to_rate input=n.output+1
end
repeat 500: convert mult_to_rate input=i
five = convert rate_to_mbps of_rate=gbps_5
expect five output=5000
