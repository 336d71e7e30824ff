badflow 1
# A signature in memory becomes the one that the wire wants, copied or computed.
needs signature
vary memory size = t10dif_crc 8, crc32 4
vary wire wire_size = t10dif_crc 8, crc32c 4
vary copy args = default "", tags "copy_mask=0x3f"
omit copy=tags memory=crc32
omit copy=tags wire=crc32c

a, b = pair scatter=off
near = reg_mr pd=a len=1024
stored = reg_mr pd=b len=1024+$size*2
back = reg_mr pd=a len=1024
source = create_mkey pd=a mkey_flags=indirect|signature
key = create_mkey pd=b mkey_flags=indirect|signature
post_mkey a mkey=source sge=near:0:1024 wire_sig=$wire
post_mkey b mkey=key sge=stored:0:stored.len mem_sig=$memory wire_sig=$wire $args
settle
w = post a op=write sge=source:0:1024+$wire_size*2 remote=key:0
settle
found = check_mkey key
expect w status=success
expect found error=none
expect_bytes stored:0:512 same_as=near:0
expect_bytes stored:512+$size:512 same_as=near:512
