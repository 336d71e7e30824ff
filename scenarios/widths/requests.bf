badflow 1
# Every bit of a request's addresses, keys, operands and immediate reaches the device, on each transport.
needs model
vary type = reliable, uc, xrc, dc
vary way api via = plain post_send plain, extended wr ex
vary bits number near far operand other imm = \
  odd 0xa5c3f1 0xa5c3f196e1d2b000 0x5a3c0e691e2d4000 0x8192a3b4c5d6e7f9 0x7e6d5c4b3a291806 0xa5c3f196, \
  even 0x5a3c0e 0x5a3c0e691e2d4000 0xa5c3f196e1d2b000 0x7e6d5c4b3a291806 0x8192a3b4c5d6e7f9 0x5a3c0e69
vary atomics need = yes atomic, no efa
omit atomics=no type!=reliable
omit atomics=no way=plain
needs $need
omit type=dc way=plain

choose next_number=$number next_key_tag=0xa5 distinct_rkeys=yes
queue = create_cq via=$via
a, b = pair type=$type cq=queue peer_cq=queue scatter=off
mine = reg_mr pd=a iova=$near offset=0
theirs = reg_mr pd=b iova=$far offset=0
r = post_recv b
w = post a api=$api op=write_imm imm=$imm sge=mine:1:300 remote=theirs:3
when type!=uc: post a api=$api op=read sge=mine:1001:300 remote=theirs:1003
when type!=uc atomics=yes: post a api=$api op=cmp_swap compare=$operand swap=$other sge=mine:2000:8 remote=theirs:2008
when type!=uc atomics=yes: post a api=$api op=fetch_add compare=$operand sge=mine:2016:8 remote=theirs:2024
when type=reliable|uc: post_recv b sge=theirs:3001:300
when type=xrc|dc: post_recv b len=300
post a api=$api setter=list sge=mine:3003:100 sge=mine:3203:100
settle
expect w status=success
expect r imm=$imm
