badflow 1
# The signature of a write is checked on its way out, also if the responder refuses the write.
needs mlx5, signature
a, b = pair
mkey1 = create_mkey mkey_flags=indirect|signature
post_mkey a mkey=mkey1 mem_sig=crc32c wire_sig=crc32 len=4168
post a op=write_imm sge=mkey1:0:mkey1.len remote=mkey1:63
settle
check_mkey mkey1
