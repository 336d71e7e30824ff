badflow 1
# Reads beyond the allowed number wait their turn, and a responder that allows none fails them.
needs rc, !iwarp
vary depth = 0, 1, 4
vary op = read, fetch_add
when op=fetch_add: needs atomic

a, b = pair state=rtr peer_state=init
modify_qp a state=rts rd_atomic=1
modify_qp b state=rtr rd_atomic=$depth
repeat 6: w = post a op=$op
settle
when depth!=0: expect w status=success data=w
when depth=0: expect w unchanged=yes
