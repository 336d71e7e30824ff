badflow 1
# A limit above an SRQ's size is refused, and the SRQ goes on working.
needs srq
vary limit value = above shared.max_wr*4+8, huge 2^31

shared = create_srq max_wr=7 side=peer
a, b = pair srq=shared
change = modify_srq shared limit=$value
r = post_recv shared
w = post a
settle
expect change result=refused
expect r data=w
expect shared event=none
