badflow 1
# Inline data may be as long as the QP says; one byte more is refused.
vary api = post_send, wr
vary type = reliable, ud
vary cap = 0, 28, 32
vary size len = zero 0, limit a.max_inline, over a.max_inline+1
vary sges = 1, 2
when api=wr: needs wr_api

a, b = pair type=$type max_inline=$cap
r = post_recv b len=1024
w = post a api=$api len=$len sges=$sges flags=signaled|inline
settle
when size!=over: expect r status=success data=w
when size=over: expect w result=refused
when size=over: expect r completions=0
