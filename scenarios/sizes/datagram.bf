badflow 1
# A datagram may be as long as the port's MTU; one byte more than the device's limit is not delivered.
vary api = post_send, wr
vary type sure most = ud dev.mtu_bytes dev.max_datagram, srd dev.max_message dev.max_message
vary size = under, limit, over
when api=wr: needs wr_api

a, b = pair type=$type
r = post_recv b len=$most+128
when size=under: w = post a api=$api len=$sure-1
when size=limit: w = post a api=$api len=$sure
when size=over: w = post a api=$api len=$most+1
settle
when size!=over: expect r status=success data=w
when size=over: expect r completions=0
