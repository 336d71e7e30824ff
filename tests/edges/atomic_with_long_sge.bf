badflow 1
# An atomic moves 8 bytes, so a long SGE need not fail it.
a, b = pair
mr1 = reg_mr
post a op=fetch_add sge=mr1:1:2^31-1
