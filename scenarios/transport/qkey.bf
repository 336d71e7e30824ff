badflow 1
# A datagram arrives only with the receiver's Q_Key; one with the high bit set stands for the sender's own.
vary type = ud, srd
vary api = post_send, wr
vary key value = right b.qkey, wrong b.qkey+1, zero 0, controlled 0x80000000
omit type=srd key=controlled
when api=wr: needs wr_api
when key=controlled: needs !efa

a, b = pair type=$type
r = post_recv b
w = post a api=$api qkey=$value
settle
when key=right|controlled: expect r status=success data=w
when key=wrong|zero: expect r completions=0 unchanged=yes
