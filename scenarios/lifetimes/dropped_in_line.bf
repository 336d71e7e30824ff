badflow 1
# A UC write whose MR goes before it arrives leaves its receive to the next message.
needs uc, immediate, virtual
vary mr = kept, destroyed

a, b = pair type=uc
m = reg_mr pd=b
first = post_recv b
post_recv b
post a op=write_imm remote=m:0
w = post a
when mr=destroyed: destroy m
settle
when mr=destroyed: expect first status=success data=w
when mr=kept: expect first status=success opcode=recv_write_imm
