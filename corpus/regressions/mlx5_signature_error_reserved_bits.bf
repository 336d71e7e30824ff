badflow 1
# A signature error is reported whatever the reserved bits of its CQE hold.
needs signature, virtual

choose junk=1
a, b = pair
key = create_mkey mkey_flags=indirect|signature
post_mkey a mkey=key wire_sig=t10dif_csum len=1040
post a op=read sge=key:0:key.len
settle
check_mkey key
