badflow 1
# efa.ko takes no context from its process: an unbind waits for it, and its traffic goes on.
needs faults, efa

a, b = pair
first = post_recv b
early = post a
fault kind=unbind
c, d = pair
second = post_recv d
late = post c
settle
expect first status=success data=early
expect second status=success data=late
