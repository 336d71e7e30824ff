badflow 1
# Advice on the ranges of on-demand MRs is taken, and changes no byte.
needs odp, mlx5
vary advice = prefetch, prefetch_write, no_fault
vary flags = flush, none

a, b = pair
theirs = reg_mr pd=b len=16k access=local_write|remote_write|on_demand
other = reg_mr pd=b access=local_write|on_demand
taken = advise_mr advice=$advice advice_flags=$flags sge=theirs:100:10000 sge=other:0:4096
w = post a op=write remote=theirs:200
settle
expect taken result=ok
expect w status=success data=w
