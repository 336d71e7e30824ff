badflow 1
# A child is forked, and perhaps killed, while a message is on its way.
weight 1
vary child weight = exit 4, wait 4, work 1

a, b = pair
post_recv b
post a
fork child=$child
when maybe=yes: post a op=read
when child!=exit: kill_children
