badflow 1
# A later configuration keeps, replaces or drops a signature, also after an error, and can report the next.
needs signature
vary first mask = good 0, bad 0xf0
vary then args = keep "", replace "mem_sig=crc32c check_mask=0xf0 reset_sig=yes", drop reset_sig=yes

a, b = pair scatter=off
near = reg_mr pd=a len=516
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key sge=near:0:516 mem_sig=crc32 check_mask=$mask
post a op=write sge=key:0:512
settle
check_mkey key
post_mkey a mkey=key sge=near:0:516 $args
settle
w = post a op=write sge=key:0:512
settle
found = check_mkey key
when then=drop: post_mkey a mkey=key sge=near:0:516
when then=drop: whole = post a op=write sge=key:0:516
settle
expect w status=success
when then=drop: expect whole status=success data=whole
when then=drop: expect found error=none
when then=keep first=good: expect found error=none
when then=keep first=bad: expect found error=bad_guard
when then=replace: expect found error=bad_guard
