badflow 1
# A send that is longer than its receive.
weight 2
vary room = $len, $short_len
vary more weight = 1 2, 64 1

a, b = pair
post_recv b len=$room
post a api=$api len=$len+$more
settle
