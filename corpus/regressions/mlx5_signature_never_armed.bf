badflow 1
# A bad block is reported, also if an earlier configuration of the mkey was aborted.
needs mlx5, signature

a, b = pair
key = create_mkey pd=a mkey_flags=indirect|signature
batch a finish=abort
  post_mkey a mkey=key
end
post_mkey a mkey=key wire_sig=crc32 len=1024
post a op=read sge=key:0:516
settle
check_mkey key
