badflow 1
# A bind or a configuration whose key is destroyed reaches whatever has its index next.
vary old make request = window alloc_mw "post_bind a mw=gone mr=mr", mkey create_mkey "post_mkey a mkey=gone"
vary memory region = host reg_mr, device "reg_dm_mr dm"
vary next = alloc_mw, create_mkey, reg_mr

a, b = pair
gone = $make
dm = alloc_dm
mr = $region
$request
destroy gone
choose reuse_keys=yes
$next
