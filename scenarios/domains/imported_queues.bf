badflow 1
# QPs and mkeys in an imported PD work with the memory of the first handle.
needs import, loopback, mkey

first = alloc_pd
memory = reg_mr pd=first
second = import_pd first
a, b = pair pd=second
key = create_mkey pd=second
post_mkey b mkey=key sge=memory:0:64
settle
w = post a op=write sge=memory:1024:64 remote=key:0
settle
expect w status=success data=w
