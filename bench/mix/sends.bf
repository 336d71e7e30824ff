badflow 1
# Four messages.
a, b = pair ops=send|read
repeat 4: post_recv b
repeat 4: post a
