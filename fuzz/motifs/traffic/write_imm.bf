badflow 1
# A write with immediate data, with or without its receive.
weight 3
needs write
vary room = 0, 64
vary bytes = 0, $len

a, b = pair
when maybe=yes: post_recv b len=$room
post a api=$api op=write_imm len=$bytes
include pause
