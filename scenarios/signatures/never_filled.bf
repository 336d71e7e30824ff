badflow 1
# Memory whose signature was never filled in arrives, and only the sender's mkey reports it.
needs signature
vary kind size = crc32 4, crc32c 4, crc64 8, t10dif_crc 8
when kind=crc32: mirrors test_mkey_sig_err

a, b = pair scatter=off
near = reg_mr pd=a len=512+$size
far = reg_mr pd=b len=512
source = create_mkey pd=a mkey_flags=indirect|signature
sink = create_mkey pd=b mkey_flags=indirect|signature
post_mkey a mkey=source sge=near:0:near.len mem_sig=$kind
post_mkey b mkey=sink sge=far:0:512
settle
r = post_recv b sge=sink:0:512
post a sge=source:0:512
settle
sent = check_mkey source
received = check_mkey sink
expect r status=success
expect_bytes far:0:512 same_as=near:0
when kind!=t10dif_crc: expect sent error=bad_guard
when kind=t10dif_crc: expect sent error=bad_guard|bad_apptag|bad_reftag
expect received error=none
