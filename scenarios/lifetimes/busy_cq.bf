badflow 1
# A CQ that a QP uses cannot be destroyed, and works on after the refusal.
vary via = plain, ex
vary held = 0, 2
vary type = reliable, ud
when via=ex: needs cq_ex

queue = create_cq via=$via
a, b = pair type=$type cq=queue
repeat $held+1: post_recv b
repeat $held: post a
settle poll=no
refusal = destroy queue
w = post a
settle
expect refusal result=ebusy
expect w status=success
