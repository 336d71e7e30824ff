badflow 1
# A receive whose key has been issued again since it was posted fills the new MR, also among unordered messages.
needs srd, virtual
vary posted = before, after

a, b = pair
post_recv b len=60
post_recv b
old = reg_mr iova=0
when posted=after: destroy old
r = post_recv b sge=old:0:60
post a
post a
post a len=1
when posted=before: destroy old
choose reuse_keys=yes
reg_mr pd=b iova=0
settle
expect r status=success byte_len=1
