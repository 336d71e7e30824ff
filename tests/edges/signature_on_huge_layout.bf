badflow 1
# The library knows the length of a layout that the device has not run, and may refuse to sign 4 GiB.
needs mlx5, signature

a, b = pair
key = create_mkey mkey_flags=indirect|signature
post_mkey a mkey=key mem_sig=t10dif_csum sge=key:512:key.len-1
post_mkey a mkey=key layout=keep wire_sig=t10dif_csum
