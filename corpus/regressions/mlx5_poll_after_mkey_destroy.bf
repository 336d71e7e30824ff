badflow 1
# A CQ can still be polled after an mkey that met a signature error has been destroyed.
needs mlx5, signature

a, b = pair
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key wire_sig=crc32 len=1040
post b op=write len=key.len remote=key:0
settle poll=no
destroy key
