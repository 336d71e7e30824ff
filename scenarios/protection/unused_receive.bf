badflow 1
# A write with immediate takes a receive, and leaves that receive's buffer alone.
needs write, immediate
vary room = 8, 512
vary len = 16, 256

a, b = pair
spare = reg_mr pd=b
r = post_recv b sge=spare:0:$room
w = post a op=write_imm len=$len imm=0x01020304
settle
expect w status=success data=w
expect r status=success opcode=recv_write_imm imm=0x01020304 byte_len=$len
expect_bytes spare:0:512 unchanged=yes
