badflow 1
a, b = pair
post_recv b sges=0
post a len=0
