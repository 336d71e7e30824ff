badflow 1
# A null MR has no end, so a write from it fills all of its target, and nothing beyond.
needs null_mr

a, b = pair
repeat 3: post_recv a len=4049
nothing = alloc_null_mr pd=b
w = post b op=write sge=nothing:0:32767
post_recv a
settle
expect w status=success
