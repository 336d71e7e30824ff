badflow 1
# While its port is down a reliable send runs out of retries and a datagram is lost; afterwards traffic works.
vary type = rc, ud
vary sent = afterwards, meanwhile
needs faults, mlx5

a, b = pair type=$type
r = post_recv b
fault kind=port_down
when sent=meanwhile: early = post a
when sent=meanwhile: settle
when sent=meanwhile type=rc: expect early status=retry_exc_err
expect r completions=0
fault kind=port_up
c, d = pair type=$type
again = post_recv d
w = post c
settle
expect again status=success data=w
