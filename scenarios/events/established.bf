badflow 1
# A QP that is still in RTR receives, and may announce its first packet.
needs rc, async_events, !iwarp
vary op = send, write

a, b = pair peer_state=rtr
post_recv b
w = post a op=$op
settle
expect w status=success
expect b event=none state=rtr
