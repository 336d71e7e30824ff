badflow 1
# A CQ holds as many completions as it says; far more than that overrun it and raise CQ_ERR.
needs rc, async_events
vary via = plain, ex
vary size = 1, 7
vary fill count = limit small.cqe, over small.cqe*2+4
when via=ex: needs cq_ex

small = create_cq cqe=$size via=$via
a, b = pair cq=small max_send_wr=small.cqe*2+64
repeat $count: w = post a op=write
settle poll=no query=no
when fill=over: expect small event=cq_err
when fill=limit: settle
when fill=limit: expect small event=none
when fill=limit: expect w status=success
