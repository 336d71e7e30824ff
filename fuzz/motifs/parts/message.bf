badflow 1
# A send from `a`, with its receive.
vary room weight = $len+40 2, $len 1, 8192 1
vary op weight needs = send 2 "", send_imm 1 immediate

post_recv b len=$room $split
post a api=$api op=$op len=$len $split
