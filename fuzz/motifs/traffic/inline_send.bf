badflow 1
# An inline send, up to and beyond the limit.
weight 5
vary sges = 1..3
vary bytes = $short_len, $len, a.max_inline, a.max_inline+1
vary is_list setter = no "", yes setter=list

a, b = pair
post_recv b len=1024
post a api=$api flags=signaled|inline sges=$sges len=$bytes $setter
include pause
