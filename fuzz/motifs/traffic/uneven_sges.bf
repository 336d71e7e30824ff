badflow 1
# A message between lists whose SGEs differ in length, and may be empty.
weight 3
vary room1 = 0, 1, $short_len, $len
vary room2 = 0, $len, 2048
vary has_third third = no "", yes sge=y:3072:$short_len
vary bytes1 = 0, $short_len, $len
vary bytes2 = 0, $short_len
vary is_inline flags = no "", yes flags=signaled|inline

a, b = pair
x = reg_mr pd=a
y = reg_mr pd=b
post_recv b sge=y:0:$room1 sge=y:1024:$room2 $third
post a api=$api sge=x:0:$bytes1 sge=x:2048:$bytes2 $flags
include pause
