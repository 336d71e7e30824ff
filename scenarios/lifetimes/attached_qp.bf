badflow 1
# A QP that is in a multicast group cannot be destroyed, and works on until it has left.
needs multicast

a, b = pair type=ud
attach_mcast b
early = destroy b
r = post_recv b
w = post a
settle
detach_mcast b
late = destroy b
expect early result=refused
expect r status=success data=w
expect late result=ok
