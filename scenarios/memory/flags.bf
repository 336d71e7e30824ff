badflow 1
# The flags that a device need not have are refused or harmless.
needs write
vary flag = hugetlb, on_demand, flush_global, flush_persistent, zero_based, 0x400, 0x40000000

a, b = pair
reg_mr pd=b access=local_write|remote_write|$flag
theirs = reg_mr pd=b
w = post a op=write remote=theirs:0
settle
expect w status=success data=w
