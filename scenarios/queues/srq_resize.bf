badflow 1
# An SRQ that grows or shrinks keeps its receives, and cannot shrink below them.
needs srq_resize
vary size max_wr = grow 100, shrink 8, below_fill 2, huge dev.max_srq_wr+1, zero 0
vary held = 0, 6
omit size=below_fill held=0
when size=grow held=0: mirrors test_resize_srq

shared = create_srq max_wr=31 side=peer
a, b = pair srq=shared
repeat $held: r = post_recv shared
change = modify_srq shared max_wr=$max_wr
now = query_srq shared
last = post_recv shared
repeat $held+1: w = post a
settle
when size=grow|shrink: expect change result=ok
when size=grow|shrink: expect now max_wr>=$max_wr
when size!=grow|shrink: expect change result=refused
when held=6: expect r status=success
expect last status=success
