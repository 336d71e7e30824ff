badflow 1
# Sixteen receives, and sixteen sends through the new API.
a, b = pair ops=send|read
repeat 16: post_recv b
repeat 16: post a api=wr
