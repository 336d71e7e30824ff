badflow 1
# Any provider gives a buffer, which ibv_reg_mr takes as other memory.
needs reg_mr_ex

a, b = pair
buffer = alloc_buf pd=b len=100
theirs = reg_mr buf=buffer len=100 verb=plain
r = post_recv b sge=theirs:0:100
w = post a len=100
settle
expect r status=success data=w
