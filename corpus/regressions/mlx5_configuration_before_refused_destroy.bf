badflow 1
# The configuration of an mkey that waits in its queue outlives a destroy that the kernel refuses.
needs signature, virtual
a, b = pair
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key mem_sig=crc32
choose fail_destroy=3
destroy key
settle
