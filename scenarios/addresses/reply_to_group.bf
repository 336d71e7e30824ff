badflow 1
# No address is made from a datagram that went to a group.
needs multicast, virtual, infiniband

a, b = pair type=ud
group = create_ah pd=a group=1
attach_mcast b
r = post_recv b
post a ah=group
settle
way = init_ah_from_wc r
expect way result=refused
