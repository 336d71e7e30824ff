badflow 1
# Signature attributes that make no sense are refused, and the mkey can still be configured.
needs signature
vary fault args = block "mem_sig=crc32 block=invalid", seed "mem_sig=crc32 seed=invalid", \
  guard_seed "mem_sig=t10dif_crc seed=invalid", flags "mem_sig=t10dif_crc dif_flags=0x80", \
  copy "mem_sig=crc32 wire_sig=t10dif_crc copy_mask=0xf0"

a, b = pair scatter=off
stored = reg_mr pd=b len=516
key = create_mkey pd=b mkey_flags=indirect|signature
bad = post_mkey b mkey=key sge=stored:0:516 $args
good = post_mkey b mkey=key sge=stored:0:516 mem_sig=crc32
settle
w = post a op=write len=512 remote=key:0
settle
expect bad result=einval
expect good status=success
expect w status=success
