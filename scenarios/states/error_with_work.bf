badflow 1
# A QP that is moved to ERR flushes every request in both of its queues, once.
needs !iwarp
vary api = post_send, wr
vary sends = 0, 1, 5
vary receives = 0, 1, 5
vary flags = signaled, none
vary cq = plain, ex
omit sends=0 receives=0
omit sends=0 flags=none
omit sends=0 api=wr
when api=wr: needs wr_api
when cq=ex: needs cq_ex
when flags=none: needs !efa

queue = create_cq via=$cq
a, b = pair cq=queue
repeat $receives: r = post_recv a
repeat $sends: w = post a api=$api flags=$flags
step
modify_qp a state=err
settle
when sends!=0: expect w status=wr_flush_err
when receives!=0: expect r status=wr_flush_err unchanged=yes
expect a state=err
