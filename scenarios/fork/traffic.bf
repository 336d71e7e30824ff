badflow 1
# The parent's traffic stays right when it forks, writes to its buffers, and kills the child with work in flight.
vary init = no, yes
vary child = exit, wait, work

when init=yes: fork_init early=yes
a, b = pair
source = reg_mr pd=a len=8192 offset=100
before = post_recv b
sent_before = post a
fork child=$child
fill source:0:8192 byte=0x5a
during = post_recv b len=1000
sent_during = post a sge=source:3500:1000
kill_children
after = post_recv b
sent_after = post a
settle
expect before status=success data=sent_before
expect during status=success data=sent_during
expect after status=success data=sent_after
