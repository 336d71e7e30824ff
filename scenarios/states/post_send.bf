badflow 1
# A send is refused before RTS, works in RTS, and in ERR is flushed or refused.
needs !iwarp
vary api = post_send, wr
vary type = reliable, ud, uc
vary state = reset, init, rtr, rts, err
vary shape args = sge "len=64", inline "len=16 flags=signaled|inline"
when api=wr: needs wr_api

a, b = pair type=$type state=$state
r = post_recv b
w = post a api=$api $args
settle
when state=reset|init|rtr: expect w result=refused completions=0
when state=rts: expect r data=w
when state=err: expect w status=wr_flush_err unless=efa
when state!=rts: expect r completions=0
