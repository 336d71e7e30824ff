badflow 1
# A request to a QP that is not ready fails once its retries are spent, and the next is flushed.
needs rc, !iwarp
vary api = post_send, wr
vary op = send, write, read
vary peer = reset, init, err
vary retry = 0, 2
when api=wr: needs wr_api

a, b = pair peer_state=$peer timeout=8 retry=$retry
w1 = post a api=$api op=$op
w2 = post a api=$api op=write
settle
expect w1 status=retry_exc_err unchanged=yes
expect w2 status=wr_flush_err
expect a state=err
