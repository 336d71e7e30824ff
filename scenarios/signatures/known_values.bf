badflow 1
# The signature of a known block is the published one.
needs signature
vary kind args size value = t10dif_ones "mem_sig=t10dif_crc seed=ones" 8 0xec7d5678abcdef90, \
  t10dif_zeros "mem_sig=t10dif_crc seed=zeros" 8 0x9ec65678abcdef90, crc32 "mem_sig=crc32 seed=zeros" 4 0x699aca21

a, b = pair scatter=off
near = reg_mr pd=a len=512
far = reg_mr pd=b len=512+$size
fill near:0:512 byte=0xa5
sink = create_mkey pd=b mkey_flags=indirect|signature
post_mkey b mkey=sink sge=far:0:far.len $args
settle
w = post a op=write sge=near:0:512 remote=sink:0
settle
expect w status=success
expect_bytes far:0:512 byte=0xa5
when kind!=crc32: expect_bytes far:512:$size number=$value
# Sources differ on the seed from which a card starts this CRC.
when kind=crc32: expect_bytes far:512:$size number=$value if=model
