badflow 1
# The guard of a block that arrives is that of its data, even if the mkey's pieces overlap in memory.
needs signature
vary pieces second = apart 64, overlapping 0

a, b = pair scatter=off
source = reg_mr pd=a len=512
plain = reg_mr pd=b len=516
cut = reg_mr pd=b len=1k
whole = create_mkey pd=b mkey_flags=indirect|signature
split = create_mkey pd=b mkey_flags=indirect|signature
post_mkey b mkey=whole sge=plain:0:516 mem_sig=crc32c
post_mkey b mkey=split sge=cut:0:32 sge=cut:$second:484 mem_sig=crc32c
settle
post a op=write sge=source:0:512 remote=whole:0
w = post a op=write sge=source:0:512 remote=split:0
settle
expect w status=success
expect_bytes cut:$second+480:4 same_as=plain:512
