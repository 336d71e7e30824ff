badflow 1
# Nothing can be cancelled on a QP that has not stopped.
needs signature

a, b = pair qp_flags=sig_pipelining
w = post a api=wr
cancelled = cancel a w
r = post_recv b
settle
expect cancelled result=einval
expect r data=w
