badflow 1
# A pair that is built from raw commands.
weight 1
needs devx
vary op = send, write, read

a, b = pair type=devx $send_depth $recv_depth $scatter
post_recv b
post a op=$op
