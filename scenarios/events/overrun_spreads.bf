badflow 1
# A CQ that overruns harms no QP on another CQ.
needs rc, async_events

small = create_cq cqe=1
a, b = pair cq=small max_send_wr=small.cqe*2+16
c, d = pair
repeat small.cqe*2+6: post a op=write
settle poll=no query=no
w = post c op=write
poll c
expect small event=cq_err
expect w status=success
expect c event=none
