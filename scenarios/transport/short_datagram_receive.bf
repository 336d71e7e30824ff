badflow 1
# A UD receive needs room for the 40-byte GRH as well as the message.
needs ud
vary room = 39, 40, 103, 104
vary api = post_send, wr
when api=wr: needs wr_api

a, b = pair type=ud
far = reg_mr pd=b
r = post_recv b sge=far:0:$room
w = post a api=$api len=64
settle
when room=104: expect r status=success byte_len=104 data=w
expect_bytes far:$room:64 unchanged=yes
