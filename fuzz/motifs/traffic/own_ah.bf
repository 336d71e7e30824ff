badflow 1
# A send with an address handle of the program's own.
weight 2

a, b = pair
h = create_ah pd=a
post_recv b len=$len+40
post a api=$api ah=h len=$len
include pause
when maybe=yes: destroy h
