badflow 1
# A new pair takes over the PD and the CQ of the old one.
weight 2

a, b = pair
include pause
when maybe=yes: destroy b
c, d = pair cq=a pd=a
destroy a
post_recv d
post c
