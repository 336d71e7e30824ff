badflow 1
# An inline write.
weight 2
needs write
vary bytes = $short_len, a.max_inline

a, b = pair
post a api=$api op=write flags=signaled|inline len=$bytes
include pause
