badflow 1
# An imported PD protects as the first handle does, and either handle can destroy it.
needs import, loopback, write
vary where args = same_context "", other_context context=copy
vary destroyer other = first second, second first

first = alloc_pd
when where=other_context: copy = import_device
second = import_pd first $args
a, b = pair pd=first
memory = reg_mr pd=second
w = post a op=write remote=memory:0
settle
busy = destroy $destroyer
expect w status=success data=w
expect busy result=ebusy
spare_first = alloc_pd
spare_second = import_pd spare_first $args
gone = destroy spare_$destroyer
unimport spare_$other
expect gone result=ok
