badflow 1
# A block whose tags hold the escape values is not checked, if that escape is turned on.
needs signature
vary escape flags = off ref_remap, app "ref_remap|app_escape", both "ref_remap|app_ref_escape"
vary tags bytes = app 2, both 6

a, b = pair scatter=off
stored = reg_mr pd=b len=520
key = create_mkey pd=b mkey_flags=indirect|signature
fill stored:514:$bytes byte=0xff
post_mkey b mkey=key sge=stored:0:520 mem_sig=t10dif_crc dif_flags=$flags check_mask=0xc0
settle
post a op=read len=512 remote=key:0
settle
found = check_mkey key
when escape=off: expect found error=bad_guard
when escape=app: expect found error=none
when escape=both tags=app: expect found error=bad_guard
when escape=both tags=both: expect found error=none
