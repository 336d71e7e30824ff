badflow 1
# A send may have from none to max_send_sge elements; one more is refused.
vary api = post_send, wr
vary type = reliable, ud
vary cap = 1, 2, dev.max_send_sge
vary count sges = zero 0, limit a.max_send_sge, over a.max_send_sge+1
vary setter = auto, list
omit api=post_send setter=list
omit cap=dev.max_send_sge type=ud
when api=wr: needs wr_api

a, b = pair type=$type max_send_sge=$cap max_send_wr=4 max_inline=0
r = post_recv b len=552
w = post a api=$api len=512 sges=$sges setter=$setter
settle
when count!=over: expect r status=success data=w
when count=over: expect w result=refused
when count=over: expect r completions=0
