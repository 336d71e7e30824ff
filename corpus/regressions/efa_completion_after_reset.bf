badflow 1
# A completion from before a RESET is not taken for a new request's.
needs efa

a, b = pair
mr = reg_mr
post a sge=mr:mr.end:64
settle poll=no
connect a b
post_recv b
post a
