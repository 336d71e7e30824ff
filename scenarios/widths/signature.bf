badflow 1
# Every bit of a signature's tags is written, and an error far into a transfer is reported where it is.
needs signature
vary bits app ref = odd 0xa5c3 0xa5c3f196, even 0x5a3c 0x5a3c0e69

a, b = pair scatter=off
stored = reg_mr pd=b len=4104*18
key = create_mkey pd=b mkey_flags=indirect|signature
post_mkey b mkey=key sge=stored:0:stored.len mem_sig=t10dif_crc block=4096 app_tag=$app ref_tag=$ref
settle
post a op=write len=4096*18 remote=key:0
settle
expect_bytes stored:4098:2 number=$app
expect_bytes stored:4100:4 number=$ref
fill stored:4104*17:1 xor=1
post_mkey b mkey=key sge=stored:0:stored.len mem_sig=t10dif_crc block=4096 app_tag=$app ref_tag=$ref
settle
post a op=read len=4096*18 remote=key:0
settle
found = check_mkey key
expect found error=bad_guard offset>=4096*17
