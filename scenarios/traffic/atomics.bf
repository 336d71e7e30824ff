badflow 1
# An atomic returns the old value and changes the target only as its operands say.
needs atomic
vary type = rc, xrc, dc
vary api = post_send, wr
vary case args result = add "op=fetch_add compare=0x0101010101010101" 0x0303030303030303, \
  swap "op=cmp_swap compare=0x0202020202020202 swap=0x0707070707070707" 0x0707070707070707, \
  no_swap "op=cmp_swap compare=0x0505050505050505 swap=0x0707070707070707" 0x0202020202020202
omit type=dc api=post_send
when api=wr: needs wr_api

a, b = pair type=$type
mine = reg_mr pd=a
theirs = reg_mr pd=b
fill theirs:8:8 byte=2
w = post a api=$api $args sge=mine:0:8 remote=theirs:8
settle
expect w status=success
expect_bytes mine:0:8 byte=2
expect_bytes theirs:8:8 number=$result
