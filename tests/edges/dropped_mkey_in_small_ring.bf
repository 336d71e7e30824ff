badflow 1
# On 44 the refused request is written over the waiting one, which is the known small ring.
a, b = pair max_send_wr=2 max_inline=45
mkey1 = create_mkey
post_mkey a mkey=mkey1
post_mkey a mkey=mkey1 sges=8
