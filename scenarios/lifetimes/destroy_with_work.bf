badflow 1
# A QP can be destroyed with work in both queues, and its buffers are then left alone.
needs !iwarp
vary api = post_send, wr
vary state = rts, err
vary ran = no, yes
when api=wr: needs wr_api

a, b = pair
r = post_recv a
repeat 3: post a api=$api
when ran=yes: step
when state=err: modify_qp a state=err
gone = destroy a
settle
expect gone result=ok
expect r unchanged=yes
