badflow 1
# Sends that wait at a RESET are gone: nothing of them reaches a peer that allows only sends.
needs rc !iwarp
vary api = post_send, wr
vary waiting = 1, 3
when api=wr: needs wr_api

a, b = pair type=rc peer_state=init timeout=0
repeat $waiting: post a api=$api
settle
connect a b access=remote_read
r = post_recv b
w = post a api=$api
settle
expect w status=success
expect r status=success data=w
expect b state=rts
