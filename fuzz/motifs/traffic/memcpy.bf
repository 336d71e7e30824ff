badflow 1
# Copies by the device, also of no bytes and of too many.
weight 3
needs memcpy
vary bytes = $len, dev.max_memcpy+1, 0

a, b = pair
repeat $few: post_memcpy a len=$bytes
include pause
