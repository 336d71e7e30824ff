badflow 1
# Without its length, a completion does not say which message is left for a short receive.
needs cq_ex

cq1 = create_cq readers=none
a, b = pair peer_cq=cq1
post a
settle
post_recv b
post_recv b len=1
post a len=1
