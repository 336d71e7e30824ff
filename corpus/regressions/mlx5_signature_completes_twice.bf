badflow 1
# A signature configuration that fails completes once.
needs mlx5, signature

a, b = pair
key = create_mkey pd=b mkey_flags=indirect|signature
post_mkey a mkey=key wire_sig=t10dif_crc
