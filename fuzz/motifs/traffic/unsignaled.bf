badflow 1
# Unsignaled writes, and a request that completes them.
weight 3
needs rc

a, b = pair
repeat $few: post a api=$api op=write len=$len flags=none
include traffic
include pause
