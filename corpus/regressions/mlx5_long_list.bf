badflow 1
# An mkey is as long as its list, also beyond 4 GiB.
needs mkey, virtual

a, b = pair scatter=off
memory = reg_mr pd=b len=2^31
key = create_mkey pd=b
post_mkey b mkey=key sge=memory:0:2^31-1 sge=memory:0:2^31-1 sge=memory:0:64
settle
post a op=write len=8 remote=key:4096
