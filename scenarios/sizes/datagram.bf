badflow 1
# A datagram may be as long as the port's MTU; one byte more is not delivered.
vary api = post_send, wr
vary type limit = ud dev.mtu_bytes, srd dev.max_message
vary size extra = under -1, limit 0, over 1
when api=wr: needs wr_api

a, b = pair type=$type
r = post_recv b len=$limit+128
w = post a api=$api len=$limit+$extra
settle
when size!=over: expect r status=success data=w
when size=over: expect r completions=0
