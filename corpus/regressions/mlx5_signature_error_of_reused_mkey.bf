badflow 1
# The signature error of a destroyed mkey is not put down to a plain one that has its index now.
needs mlx5, signature, virtual

choose reuse_keys=yes
a, b = pair
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key wire_sig=crc32 len=1040
post b op=write len=key.len remote=key:0
settle poll=no
destroy key
create_mkey
