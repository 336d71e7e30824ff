badflow 1
# The x86 forms of the setters write the same WQEs as the plain ones.
needs devx
vary type = devx, rc
vary op = send_imm, write_imm, read

a, b = pair type=$type
repeat 3: post_recv b len=300
repeat 3: w = post a api=raw op=$op len=300 sges=2 imm=0x01020304 flags=signaled|fence x86_setters=yes
settle
expect w status=success
