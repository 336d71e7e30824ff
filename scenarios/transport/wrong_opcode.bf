badflow 1
# An opcode that the transport lacks is refused or fails, and touches no memory.
vary type = uc, ud, srd
vary op = read, cmp_swap, write, invalid, flush, atomic_write
omit type=uc op=write

a, b = pair type=$type
r = post_recv b
w = post a api=post_send op=$op
settle
expect w unchanged=yes
expect r completions=0
