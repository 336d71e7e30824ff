badflow 1
# A receive far larger than its message works as a small one does.
vary type = reliable, ud
vary size = 65535, 65536, 65600, 2^31
vary sges first = one "", two "sge=big:0:40"

a, b = pair type=$type
big = reg_mr pd=b len=$size+64
r = post_recv b $first sge=big:64:$size
w = post a len=100
settle
expect r status=success data=w
