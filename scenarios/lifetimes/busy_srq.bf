badflow 1
# An SRQ that a QP uses cannot be destroyed, and keeps its receives after the refusal.
needs srq
vary held = 0, 3
vary via = plain, ex

shared = create_srq via=$via side=peer
a, b = pair srq=shared
repeat $held: post_recv shared
refusal = destroy shared
r = post_recv shared
repeat $held+1: post a
settle
expect refusal result=ebusy
expect r status=success
