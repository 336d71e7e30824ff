badflow 1
# An mkey whose destroy has failed can still be used, also for data with a wrong signature.
needs mlx5, signature, virtual

a, b = pair
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key len=516 mem_sig=crc32
settle
choose fail_destroy=3
destroy key
post a op=write sge=key:0:512
