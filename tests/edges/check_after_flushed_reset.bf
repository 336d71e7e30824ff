badflow 1
# The library has forgotten a signature whose reset was flushed.
a, b = pair
mkey1 = create_mkey mkey_flags=indirect|signature
post_mkey a mkey=mkey1 mem_sig=crc32c wire_sig=crc32 block=4096 len=4100
post a op=write sge=mkey1:0:mkey1.len
repeat 2
  check_mkey mkey1
  mw1 = alloc_mw
  post a op=read remote=mw1:0
  settle
  post_mkey a mkey=mkey1 reset_sig=yes
end
