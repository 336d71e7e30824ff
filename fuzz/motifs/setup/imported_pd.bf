badflow 1
# A pair in an imported PD, with memory from the first handle.
needs import

p = alloc_pd
o = import_pd p
a, b = pair type=$type pd=o
x = reg_mr pd=p
post_recv b len=4200
post a api=$api sge=x:0:$len
include pause
when maybe=yes: destroy p
