badflow 1
# A receive among unordered messages fills the MR that has its key last, however often that was issued.
a, b = pair
post_recv b len=60
post_recv b
old = reg_mr iova=0
post_recv b sge=old:0:60
post a
post a
post a len=1
destroy old
choose reuse_keys=yes
second = reg_mr pd=b iova=0
destroy second
reg_mr pd=b iova=0
