badflow 1
# An initiator refuses a receive and a target a send, and their traffic goes on.
vary type = dc, xrc
vary wrong = none, receive, send
needs $type

a, b = pair type=$type
when wrong=receive: bad = post_recv a
when wrong=send: bad = post b api=post_send
r = post_recv b
w = post a
settle
when wrong!=none: expect bad result=refused completions=0
expect r status=success data=w
