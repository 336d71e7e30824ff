badflow 1
# A key that is issued again reaches the new MR only.
needs write, !iwarp
vary reuse = no, yes

choose reuse_keys=$reuse
a, b = pair
mine = reg_mr pd=a
old = reg_mr pd=b
destroy old
new = reg_mr pd=b
w = post a op=write sge=mine:0:64 remote=old:0
settle
expect w status=rem_access_err
expect_bytes old:0:4096 unchanged=yes
expect_bytes new:0:4096 unchanged=yes
