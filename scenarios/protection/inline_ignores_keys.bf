badflow 1
# Inline data is copied at the post, so its lkey is not checked and its buffer may change at once.
vary api = post_send, wr
vary key value = good mine.lkey, stale gone.lkey
vary type = reliable, ud
when api=wr: needs wr_api

a, b = pair type=$type
mine = reg_mr pd=a
gone = reg_mr pd=a
r = post_recv b
destroy gone
w = post a api=$api sge=mine:0:24:$value flags=signaled|inline
fill mine:0:24 byte=0
settle
expect w status=success
expect r data=w
