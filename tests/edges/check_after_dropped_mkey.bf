badflow 1
# A refused configuration leaves the mkey in an unknown state, so its check may fail.
a, b = pair
mkey1 = create_mkey mkey_flags=indirect|signature
post_mkey a mkey=mkey1 wire_sig=crc32c len=1032
settle
post_mkey a mkey=mkey1 reset_sig=yes sges=237
post b op=write len=mkey1.len remote=mkey1:0
settle
check_mkey mkey1
