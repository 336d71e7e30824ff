badflow 1
# Only the fields in the check mask are checked.
needs signature
vary checked mask = nothing none, guard guard, app_tag app_tag, ref_tag ref_tag
vary field at error = guard 512 bad_guard, app_tag 514 bad_apptag, ref_tag 516 bad_reftag

a, b = pair scatter=off
stored = reg_mr pd=b len=520
key = create_mkey pd=b mkey_flags=indirect|signature
post_mkey b mkey=key sge=stored:0:520 mem_sig=t10dif_crc checked=$mask
settle
post a op=write len=512 remote=key:0
settle
fill stored:$at:1 xor=0x80
post a op=read len=512 remote=key:0
settle
found = check_mkey key
when checked=guard field=guard: expect found error=$error
when checked=app_tag field=app_tag: expect found error=$error
when checked=ref_tag field=ref_tag: expect found error=$error
when checked!=guard field=guard: expect found error=none
when checked!=app_tag field=app_tag: expect found error=none
when checked!=ref_tag field=ref_tag: expect found error=none
