badflow 1
# A copy to or from device memory moves just its bytes, or is refused and moves none.
needs dm
vary range start len = whole 0 256, last 252 4, middle 36 100, empty 256 0, beyond 256 4, \
  across 4 256, far 2^32 4, odd_start 2 8, odd_length 8 7

choose dm_start=59
chip = alloc_dm len=256
host = reg_mr
in = copy_to_dm chip offset=$start bytes=host:0:$len
out = copy_from_dm chip offset=$start bytes=host:1024:$len
settle
when range=whole|last|middle|empty: expect in result=ok
when range=whole|last|middle|empty: expect_bytes host:1024:$len same_as=host:0
when range=beyond|across|far: expect in result=refused
when range=beyond|across|far: expect out result=refused
when range=odd_start|odd_length: expect in result=ok|einval
