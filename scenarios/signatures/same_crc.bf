badflow 1
# With one CRC in both domains, the field is copied.
needs signature
vary crc size = crc32 4, crc32c 4, crc64 8
vary seed = ones, zeros

a, b = pair scatter=off
stored = reg_mr pd=b len=512+$size
key = create_mkey pd=b mkey_flags=indirect|signature
post_mkey b mkey=key sge=stored:0:stored.len mem_sig=$crc wire_sig=$crc seed=$seed check_mask=0
settle
near = reg_mr pd=a len=512+$size
w = post a op=write sge=near:0:near.len remote=key:0
settle
expect w status=success
expect_bytes stored:0:stored.len same_as=near:0
