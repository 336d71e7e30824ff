badflow 1
# A receive with no SGE takes a message of no bytes.
needs efa

a, b = pair
post_recv b sges=0
post a len=0
