badflow 1
# A session on an empty CQ does not start, and the CQ works afterwards.
needs cq_ex
vary before = 0, 1

queue = create_cq via=ex
a, b = pair cq=queue
repeat 2: post_recv b
repeat $before: post a
settle
nothing = start_poll queue
w = post a
something = start_poll queue
settle
expect nothing result=enoent
expect something result=ok
expect w completions=1
