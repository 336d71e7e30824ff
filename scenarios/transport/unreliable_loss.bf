badflow 1
# On UC and UD a message that finds no receive, or no ready peer, is dropped and still succeeds.
needs !efa
vary type = uc, ud
vary api = post_send, wr
vary cause state = no_receive rts, not_ready init
when api=wr: needs wr_api

a, b = pair type=$type peer_state=$state
when cause=not_ready: r = post_recv b
w = post a api=$api
settle
expect w status=success
when cause=not_ready: expect r completions=0 unchanged=yes
expect a state=rts
