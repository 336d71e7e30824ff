badflow 1
# A setter that is called twice, or given a bit that no header defines, fails its batch.
needs signature
vary setters = access_twice, layout_twice, sig_twice, conf_flags, conf_mask, sig_flags, sig_mask, domain_mask

a, b = pair max_inline=256
key = create_mkey pd=b mkey_flags=indirect|signature
other = create_mkey pd=b
refused = post_mkey b mkey=key len=512 wire_sig=crc32 setters=$setters
post_mkey b mkey=other
settle
w = post a op=write remote=other:0
settle
expect refused result=refused completions=0
expect w status=success data=w
