badflow 1
# The configuration of a destroyed mkey reaches the next one with its index.
a, b = pair
mkey1 = create_mkey
post_mkey a mkey=mkey1
destroy mkey1
choose reuse_keys=yes
mkey2 = create_mkey
post a op=write sge=mkey1:0:mkey1.len
settle poll=no
