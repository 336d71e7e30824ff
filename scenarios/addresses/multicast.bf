badflow 1
# A datagram to a group reaches each attached QP once, and no QP that has left.
needs multicast, virtual
vary members = none, one, twice, both, left, other_group, blocked
when members=blocked: needs mlx5

when members!=blocked: a, b = pair type=ud
when members=blocked: a, b = pair type=ud create_flags=block_self_mcast_lb
group = create_ah pd=a group=1
when members=one|twice|both|left|blocked: attach_mcast b
when members=twice: attach_mcast b
when members=both|blocked: attach_mcast a
when members=left: detach_mcast b
when members=other_group: attach_mcast b group=2
own = post_recv a
r = post_recv b
spare = post_recv b
w = post a ah=group
settle
expect w status=success
expect spare completions=0
when members=one|twice|both|blocked: expect r status=success wc_flags=grh data=w
when members=one: expect r dgid=group.dgid if=infiniband
when members=none|left|other_group: expect r completions=0
when members=both: expect own status=success data=w
when members!=both: expect own completions=0
