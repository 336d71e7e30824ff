badflow 1
# The library reads an error by a signature that the device has not got yet.
a, b = pair qp_flags=sig_pipelining
mkey1 = create_mkey mkey_flags=indirect|signature
post_mkey a mkey=mkey1 mem_sig=t10dif_csum wire_sig=t10dif_csum len=520
post a op=write sge=mkey1:0:mkey1.len
post a
post_mkey a mkey=mkey1 mem_sig=crc64
settle
check_mkey mkey1
