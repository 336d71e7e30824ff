badflow 1
# An mkey keeps every bit of its pieces' addresses, lengths and strides, and of its count of rounds.
needs mkey, model
vary shape args = list "sge=far:1:0x1a5c3 sge=far:0x20001:9", \
  long_piece "layout=interleaved sge=far:1:0x8101 skip=3 rounds=2", \
  long_skip "layout=interleaved sge=far:1:9 sge=far:101:7 skip=0xa5c3 rounds=3", \
  many_rounds "layout=interleaved sge=far:1:1 skip=1 rounds=0x10003", \
  long_round "layout=interleaved sge=far:1:0x8101 sge=far:0x18001:0x8203 rounds=2"
vary builder = configure, legacy

choose next_number=0xa5c3f1
a, b = pair scatter=off
far = reg_mr pd=b len=0x30000 iova=0xa5c3f196e1d2b000
key = create_mkey pd=b
post_mkey b mkey=key builder=$builder $args
settle
last = post a op=write len=24 remote=key:key.len-24
beyond = post a op=write len=1 remote=key:key.len
settle
expect last status=success
expect beyond status=rem_access_err
