badflow 1
# Advice on an on-demand MR, around a request through it.
needs odp
vary advice = prefetch, prefetch_write, no_fault
vary flags = flush, none

a, b = pair
y = reg_mr pd=b access=local_write|remote_write|remote_read|remote_atomic|on_demand
advise_mr advice=$advice advice_flags=$flags sge=y:0:$len
post a api=$api op=$one_sided remote=y:0
advise_mr advice=$advice advice_flags=$flags sge=y:0:y.len$around
include pause
