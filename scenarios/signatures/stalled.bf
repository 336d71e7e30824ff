badflow 1
# A message that waits for a receive has passed through its mkey, also if it first waited behind another.
needs mlx5, signature
vary op sge remote = send sge=key:0:2048 "", write_imm len=2064 remote=far:0
vary ahead = 0, 1

a, b = pair mtu=256
key = create_mkey pd=a mkey_flags=indirect|signature
far = create_mkey pd=b mkey_flags=indirect|signature
post_mkey a mkey=key mem_sig=crc32 len=2064
post_mkey b mkey=far wire_sig=crc32 len=2048
settle
repeat $ahead: post a
post a op=$op $sge $remote
step
repeat $ahead: post_recv b
settle
check_mkey key
check_mkey far
expect a state=rts
