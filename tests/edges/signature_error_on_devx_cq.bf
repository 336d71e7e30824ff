badflow 1
# A signature error that comes to a DevX CQ completes no request.
needs devx, signature

a, b = pair type=devx
c, d = pair
mkey1 = create_mkey mkey_flags=indirect|signature
post_mkey c mkey=mkey1 wire_sig=crc32c len=520
settle
post b op=write len=mkey1.len remote=mkey1:0
