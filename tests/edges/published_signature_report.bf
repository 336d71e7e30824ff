badflow 1
# The virtual NIC reports a bad guard as the vendor's tests expect of a card.
needs mlx5, virtual, signature
a, b = pair scatter=off
stored = reg_mr pd=a len=520
fill stored:0:512 byte=0xa5
fill stored:0:1 byte=0x5a
fill stored:512:1 byte=0xec
fill stored:513:1 byte=0x7d
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key sge=stored:0:520 mem_sig=t10dif_crc check_mask=0xc0
post a op=write sge=key:0:512
settle
found = check_mkey key
expect found error=bad_guard actual=0xec7d expected=0x9916 offset=519
