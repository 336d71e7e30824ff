badflow 1
# A poll returns no more than it was asked for, and the rest stay for the next.
vary via = plain, ex
vary count = 1, 2, 5, 17
when via=ex: needs cq_ex

queue = create_cq via=$via
a, b = pair cq=queue max_send_wr=32 max_recv_wr=32
repeat 20: post_recv b
repeat 20: w = post a
some = poll queue count=$count
expect some count=$count
expect queue completions=$count
settle
expect w completions=20
