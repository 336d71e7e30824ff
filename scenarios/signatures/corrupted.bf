badflow 1
# A flipped bit in any field of any block is reported by that field's name, and the data still arrives.
needs signature
vary kind size = t10dif_crc 8, t10dif_csum 8, crc32 4, crc32c 4, crc64 8
vary block index = first 0, middle 1, last 2
vary field at error = none 0 none, data 100 bad_guard, guard 512 bad_guard, app_tag 515 bad_apptag, \
  ref_tag 519 bad_reftag
omit kind!=t10dif_crc|t10dif_csum field=app_tag|ref_tag
omit field=none block!=first

a, b = pair scatter=off
stored = reg_mr pd=b len=1536+$size*3
key = create_mkey pd=b mkey_flags=indirect|signature
post_mkey b mkey=key sge=stored:0:stored.len mem_sig=$kind
settle
post a op=write len=1536 remote=key:0
settle
when field!=none: fill stored:512*$index+$size*$index+$at:1 xor=1
back = post a op=read len=1536 remote=key:0
settle
first = check_mkey key
second = check_mkey key
expect back status=success
expect first error=$error
expect second error=none
