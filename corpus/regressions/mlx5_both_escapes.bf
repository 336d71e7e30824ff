badflow 1
# An application tag of 0xFFFF spares the guard, also if the narrower escape is asked for too.
needs mlx5, signature

a, b = pair
mr1 = reg_mr pd=b
mkey1 = create_mkey pd=b mkey_flags=indirect|signature
fill mr1:514:2 byte=0xff
post_mkey b mkey=mkey1 sge=mr1:0:520 mem_sig=t10dif_crc dif_flags=ref_remap|app_escape|app_ref_escape check_mask=0xc0
settle
post a op=read len=512 remote=mkey1:0
settle
check_mkey mkey1
