badflow 1
# A send with the key of another PD.
a, b = pair ops=send|read
mine = reg_mr pd=a len=64
theirs = reg_mr pd=b len=64
post_recv b sge=theirs:0:64
post a sge=mine:0:64:theirs.lkey
