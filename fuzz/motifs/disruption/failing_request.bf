badflow 1
# A request fails, and takes those after it along.
weight 3

a, b = pair
include failing_request
when maybe=yes: include traffic
include pause
